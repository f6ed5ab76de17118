package globals

// builtInPatches correct, speed up or guard the methods of goja's built-ins. The guards come last,
// so that they check the arguments of a method that another patch has replaced.
var builtInPatches = []patch{
	parsePatch,
	shiftPatch,
	stringifyPatch,
	unshiftPatch,

	delegationGuard, messageGuard,
	concatGuard, fillGuard, flatGuard, fromGuard, joinGuard, padEndGuard, padStartGuard, repeatGuard,
}
