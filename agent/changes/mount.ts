import { NodemendError } from '#lib/errors.ts'
import type { Change, ChangeOf } from '#protocol/change.ts'
import { splitLines } from '../formats/lines.ts'
import { encodeText } from '../formats/text.ts'
import { MOUNTINFO, readMounts, unescapeOctal } from '../os/mounts.ts'
import { mkdir, observePaths } from './files.ts'
import type { ChangeHandler } from './handler.ts'

export const mount: ChangeHandler<ChangeOf<'mount'>> = {
  live: true,
  summary: ({ action, path }) => `${action} ${path}`,
  irreversible: ({ undo }) => !undo,
  undo: {
    inverse({ path, undo, madeFolders = [] }) {
      if (!undo) return null
      const removals = madeFolders.map((folder): Change => ({ kind: 'remove', path: folder, onlyEmpty: true }))
      return [...undo.map((step): Change => ({ kind: 'mount', path, ...step })), ...removals.toReversed()]
    },
  },
  async observe({ path }, host) {
    const stacked = readMounts(host.files).filter(({ point }) => point === path)
    const described = stacked.map(({ source, type, options }) => [source, type, ...options].join(' '))
    // A mount hides the folder's own owner and mode, which an earlier change may have to find again.
    return { ...(await observePaths(host, [path])), [`the mount at ${path}`]: described }
  },
  explains: () => true,
  async apply({ action, path, source, type, options = [], madeFolders = [] }, host) {
    if (action === 'unmount' && !readMounts(host.files).some(({ point }) => point === path)) return
    for (const folder of madeFolders) mkdir.apply({ kind: 'mkdir', path: folder }, host)
    const all = action === 'remount' ? ['remount', ...options] : options
    const flags = [...(type ? ['-t', type] : []), ...(all.length > 0 ? ['-o', all.join(',')] : [])]
    const argv = [action === 'unmount' ? 'umount' : 'mount', ...flags, '--', ...(source ? [source] : []), path]
    const { rc, stdout, stderr } = await host.run({ argv })
    if (rc === 0) return
    if (madeFolders.length > 0) await host.run({ argv: ['rmdir', '--', ...madeFolders.toReversed()] })
    throw new NodemendError('task-failed', `could not ${action} ${path}: ${(stderr || stdout).trim()}`, {
      hint: action === 'unmount' ? 'End what uses it, and run again.' : 'Check the source, the type and the options.',
    })
  },
  preview({ action, path, source = 'none', type = 'none', madeFolders = [] }, overlay, host) {
    const { files } = host
    for (const folder of madeFolders) mkdir.preview!({ kind: 'mkdir', path: folder }, overlay, host)
    if (action === 'remount') return
    const lines = splitLines(files.readText(MOUNTINFO) ?? '')
    const escape = (word: string) => word.replaceAll('\\', '\\134').replaceAll(' ', '\\040')
    const top = lines.findLastIndex((line) => unescapeOctal(line.split(' ')[4]!) === path)
    if (action === 'mount') lines.push(`0 0 0:0 / ${escape(path)} rw - ${type} ${escape(source)} rw\n`)
    else if (top >= 0) lines.splice(top, 1)
    overlay.put(MOUNTINFO, files.stat(MOUNTINFO)!, [encodeText(lines.join(''))])
  },
}
