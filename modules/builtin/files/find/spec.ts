import { argType, flag, integer, listOf, mode, oneOf, path, text } from '#protocol/argument-types.ts'
import { defaulted, defineSpec, optional, required } from '#protocol/spec.ts'
import { checksumAlgorithm, encoding } from '../arguments.ts'

/** A whole number with an optional unit, in the smallest of the units. */
function amount(name: string, units: Record<string, number>) {
  return argType(name, (value) => {
    const [, count, unit] = /^(-?\d+)([a-z]?)$/.exec(String(value).toLowerCase()) ?? []
    const total = Number(count) * (unit ? (units[unit] ?? NaN) : 1)
    return Number.isNaN(total) ? undefined : total
  })
}

export const find = defineSpec({
  name: 'find',
  about: 'Lists the paths in folders that pass every given filter, in a stable order.',
  args: {
    paths: required(listOf(path), 'The folders to look in.', ['name', 'path']),
    patterns: defaulted(listOf(text), [], 'Globs, one of which the name must match.', ['pattern']),
    excludes: defaulted(listOf(text), [], 'Globs, none of which the name may match.', ['exclude']),
    use_regex: defaulted(flag, false, 'Those are regular expressions, matched from the start of the name.'),
    file_type: defaulted(oneOf('any', 'directory', 'file', 'link'), 'file', 'The kind of path to list.'),
    contains: optional(text, 'A regular expression that a line of the file must start with.'),
    read_whole_file: defaulted(flag, false, '`contains` may match anywhere in the file.'),
    encoding: optional(encoding, 'That of the files, for `contains`.'),
    age: optional(
      amount('an age such as 30m or -2d', { s: 1, m: 60, h: 3600, d: 86400, w: 604800 }),
      'At least this old, or if negative at most.',
    ),
    age_stamp: defaulted(oneOf('atime', 'ctime', 'mtime'), 'mtime', 'The time that `age` counts from.'),
    size: optional(
      amount('a size such as 10m or -1k', { b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 }),
      'At least this large, or if negative at most.',
    ),
    mode: optional(mode, 'The permissions that it must have.'),
    exact_mode: defaulted(flag, true, 'If false, any one bit of `mode` is enough.'),
    recurse: defaulted(flag, false, 'Look in subfolders too.'),
    depth: optional(integer, 'Look at most this many levels down.'),
    hidden: defaulted(flag, false, 'List names that start with a dot.'),
    follow: defaulted(flag, false, 'Go into symlinks to folders.'),
    limit: optional(integer, 'Stop after this many matches.'),
    get_checksum: defaulted(flag, false, 'Hash the content of each file.'),
    checksum_algorithm: checksumAlgorithm,
  },
  returns: {
    files: 'For each match its `path`, with the details that stat gives.',
    matched: 'How many matched.',
    examined: 'How many were looked at.',
    skipped_paths: 'The folders that could not be read, and why.',
  },
  file: 'reads',
  readsAhead: true,
})
