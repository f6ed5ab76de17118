interface Native {
  startClock(): [origin: number, now: () => number];
}

export default function (native: Native) {
  const [timeOrigin, now] = native.startClock();
  return { performance: { timeOrigin, now } };
}
