export { forEachHost } from './each-host.ts'
export { resumeRun, runPlaybook, targetsOf } from './playbook.ts'
export { rollbackRun } from './rollback/index.ts'
