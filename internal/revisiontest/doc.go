// Package revisiontest holds the runtime to the code that earlier versions generated. Each folder below has the models
// and the generated package of one revision, as a user who upgrades Cupel without running go generate has them.
//
// Never edit or regenerate such a package: if it stops compiling, or gives other rows, mend the runtime. When the
// generator's revision rises, add a folder, and run modelgen in it once.
package revisiontest
