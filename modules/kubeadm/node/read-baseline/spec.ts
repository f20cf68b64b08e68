export { readBaseline } from '#protocol/reads.ts'
