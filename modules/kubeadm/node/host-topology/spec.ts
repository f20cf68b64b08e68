export { hostTopology } from '#protocol/reads.ts'
