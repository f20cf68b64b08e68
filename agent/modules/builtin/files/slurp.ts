import type { slurp as spec } from '../../../../protocol/modules/files/paths.ts'
import type { Module } from '../../module.ts'
import { expandPath, readFile } from './paths.ts'

export const slurp: Module<typeof spec> = (args, host) => {
  const source = expandPath(host, args.src)
  return { result: { content: readFile(host, source).toString('base64'), source, encoding: 'base64' } }
}
