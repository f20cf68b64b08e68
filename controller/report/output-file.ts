import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { badUsage, messageOf } from '#lib/errors.ts'

/** Refuses a bad path before any work is done, and gives a writer whose file no reader sees half written. */
export function outputFile(flag: string, path: string, mode: number): (text: string) => void {
  const hint = `Give ${flag} a file of your own, in a folder that exists.`
  let real = path
  try {
    const stats = fs.statSync(path, { throwIfNoEntry: false })
    if (path === '' || path.endsWith('/') || (stats && !stats.isFile())) throw new Error('it is not a regular file')
    if (stats) real = fs.realpathSync(path)
    fs.accessSync(dirname(real), fs.constants.W_OK)
  } catch (error) {
    throw badUsage(`Cannot write ${path}: ${messageOf(error)}`, hint)
  }
  return (text) => {
    // node_exporter reads only names that end in .prom, so it passes over the draft.
    const draft = `${real}.${process.pid}.tmp`
    try {
      fs.writeFileSync(draft, text, { mode, flag: 'wx' })
      fs.chmodSync(draft, mode)
      fs.renameSync(draft, real)
    } finally {
      fs.rmSync(draft, { force: true })
    }
  }
}
