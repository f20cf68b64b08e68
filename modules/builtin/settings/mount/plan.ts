import { dirname } from 'node:path'
import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { requireLive } from '#agent/os/kernel.ts'
import type { Mount } from '#agent/os/mounts.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { makeFolders } from '../../files/attributes.ts'
import { openForEdit } from '../../files/edit-file.ts'
import { expandPath } from '../../files/paths.ts'
import { writeFile } from '../../files/write-file.ts'
import { listedOptions, withEntry, withoutEntry, type Entry } from './fstab.ts'
import { isMountOf, mountAt, mountingAgain, restoringOptions } from './mounted.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.mount>

const HIDDEN = 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER'

export const mount: Planner<typeof specs.mount> = (args, host) => {
  const { state, fstab, opts_no_log: secret } = args
  const entry = entryOf(args, host)
  const { path, text = '' } = openForEdit(host, fstab, { mayBeMissing: true })
  const adds = state === 'mounted' || state === 'present'
  const content = adds ? withEntry(text, entry) : state.startsWith('absent') ? withoutEntry(text, entry) : text
  const real = host.files.realpath(path)
  const written = content === text ? undefined : writeFile(host, real, content, { ...args, wanted: {}, secret })
  const edits = written ? [...makeFolders(host, dirname(real)), ...written.changes] : []
  if (['ephemeral', 'remounted', 'unmounted'].includes(state)) requireLive(host)
  const isLeft = state.startsWith('absent') && listedOptions(content, entry)
  return {
    warnings: isLeft ? [`${fstab} still lists ${entry.name}, on a line that does not have exactly six fields`] : [],
    // fstab comes last, so that it never gets a line that could not be mounted, which may stop the next boot.
    changes: [...(host.live ? inKernel(state, entry, { text, isEdited: content !== text }, host) : []), ...edits],
    result: {
      ...entry,
      ...(secret && { opts: HIDDEN }),
      fstab,
      boot: args.boot ? 'yes' : 'no',
      backup_file: (adds && written?.backupFile) || '',
    },
  }
}

function entryOf({ state, path, src, fstype, opts, boot, dump, passno }: Args, host: Host): Entry {
  if (['mounted', 'present', 'ephemeral'].includes(state) && !(src && fstype)) {
    throw badArguments(`mount needs \`src\` and \`fstype\` for \`state: ${state}\``, 'Give both.')
  }
  const entry = {
    name: expandPath(host, path),
    src: src && expandPath(host, src),
    fstype,
    opts: `${opts || 'defaults'}${boot ? '' : ',noauto'}`,
    dump: dump || '0',
    passno: passno || '0',
  }
  const [broken] = Object.entries(entry).find(([, value]) => /[\r\n]/.test(value ?? '')) ?? []
  if (broken) throw badArguments(`mount's \`${broken}\` has a line end in it`, 'Write it on one line.')
  return entry
}

function inKernel(state: Args['state'], entry: Entry, fstab: { text: string; isEdited: boolean }, host: Host) {
  const { files } = host
  const path = files.realpath(entry.name)
  const present = mountAt(files, path)
  const options = entry.opts.split(',')
  const remount = (mounted: Mount, source?: string): Change[] => {
    const isBind = [...options, ...(source ? [] : (listedOptions(fstab.text, entry) ?? []))].some((word) =>
      /^r?bind$/.test(word),
    )
    const given = source || entry.opts !== 'defaults' ? options : []
    return [{ kind: 'mount', action: 'remount', path, source, options: given, undo: restoringOptions(mounted, isBind) }]
  }
  const unmount = (): Change[] =>
    present ? [{ kind: 'mount', action: 'unmount', path, undo: mountingAgain(files, present) }] : []

  switch (state) {
    case 'present':
    case 'absent_from_fstab':
      return []
    case 'unmounted':
      return unmount()
    case 'absent':
      // `swap` and `none` are no paths.
      if (!fstab.isEdited || !entry.name.startsWith('/')) return []
      return [...unmount(), ...removeMountPoint(path, present, host)]
    case 'remounted':
      if (present) return remount(present)
      throw failure(`${entry.name} is not mounted, so it cannot be remounted`, 'Use `state: mounted`.')
    case 'mounted':
      if (!present) return mountAnew(entry, path, host)
      return fstab.isEdited ? remount(present, entry.src) : []
    case 'ephemeral':
      if (!present) return mountAnew(entry, path, host)
      if (isMountOf(files, present, entry.src!)) return remount(present, entry.src)
      throw failure(
        `${entry.name} is already a mount of ${present.source}`,
        'Unmount it first, or choose another path.',
      )
  }
}

function mountAnew({ name, src, fstype, opts }: Entry, path: string, host: Host): Change[] {
  if (fstype === 'swap') throw badArguments(`${name} is swap, which cannot be mounted`, 'Use `state: present`.')
  const folders = host.files.stat(path) ? [] : makeFolders(host, path)
  const madeFolders = folders.flatMap((change) => (change.kind === 'mkdir' ? change.path : []))
  const step = { action: 'mount', source: src, type: fstype, options: opts.split(',') } as const
  return [{ kind: 'mount', path, ...step, madeFolders, undo: [{ action: 'unmount' }] }]
}

function removeMountPoint(path: string, mounted: Mount | undefined, { files }: Host): Change[] {
  if (files.stat(path)?.type !== 'directory') return []
  if (mounted || files.list(path).length === 0) return [{ kind: 'remove', path, onlyEmpty: true }]
  throw failure(`The mount point ${path} has files of its own`, 'Use `state: absent_from_fstab` to keep the folder.')
}
