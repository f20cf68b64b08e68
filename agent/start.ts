// The head of the file that hosts get. The build puts main.ts below it, in comments, which cost nothing to parse.
import { readFileSync } from 'node:fs'
import { evaluateCached } from '../protocol/code-cache.ts'

const text = readFileSync(__filename).toString()
const source = text.slice(text.indexOf('\n//') + 3).replaceAll('\n//', '\n')
const main = evaluateCached(source, __filename, `${__filename}.cache`) as (load: NodeJS.Require) => void
main(require)
