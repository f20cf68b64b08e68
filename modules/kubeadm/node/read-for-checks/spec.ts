export { readForChecks } from '#protocol/own-reads.ts'
