// A package can import itself by its own name, whatever alias it is installed under.
declare module "loc-host/test" {
  export * from "loc-host-sdk/test";
}

declare module "@fstnetwork/logic" {
  export * from "loc-host-sdk";
}
