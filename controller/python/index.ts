// Ansible's modules that nodemend has no native one for. None of this runs for a playbook that has only native ones.
export { findAnsibleCore } from './ansible-core.ts'
export { actionGroupsOf, findCollection, type ModuleSearch } from './collections.ts'
export { findPythonModule, isInLibrary, type Found, type Lacking } from './find.ts'
