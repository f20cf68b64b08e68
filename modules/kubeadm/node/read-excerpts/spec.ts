export { readExcerpts } from '#protocol/excerpts.ts'
