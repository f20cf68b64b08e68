import { defaulted, defineSpec, optional, required } from '../spec.ts'
import { argType, flag, integer, listOf, mode, oneOf, path, text } from '../types.ts'
import { PATH_FACTS, ownership } from './shared.ts'

const TIME_FORMAT = '%Y%m%d%H%M.%S'

const algorithm = defaulted(
  oneOf('md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'),
  'sha1',
  'The hash for `checksum`.',
  ['checksum', 'checksum_algo'],
)

/** A whole number with an optional unit, in the smallest of the units. */
function amount(name: string, units: Record<string, number>) {
  return argType(name, (value) => {
    const [, count, unit] = /^(-?\d+)([a-z]?)$/.exec(String(value).toLowerCase()) ?? []
    const total = Number(count) * (unit ? (units[unit] ?? NaN) : 1)
    return Number.isNaN(total) ? undefined : total
  })
}

export const file = defineSpec({
  name: 'file',
  about: 'Makes a folder, a link or an empty file, removes a path, or sets its owner, permissions and times.',
  args: {
    path: required(path, 'The path to manage.', ['dest', 'name']),
    state: optional(
      oneOf('absent', 'directory', 'file', 'hard', 'link', 'touch'),
      'What it should be. `file` creates nothing, and `absent` never crosses a mount point. The default is what it is.',
    ),
    src: optional(path, 'What a link points to.'),
    recurse: defaulted(flag, false, 'Set owner, permissions and times on all that the folder holds, too.'),
    force: defaulted(
      flag,
      false,
      'Make a link although its target is missing, or a file or empty folder is in the way.',
    ),
    follow: defaulted(flag, true, 'Set owner, permissions and times on what a symlink points to.'),
    ...ownership,
    modification_time: optional(text, 'A local time, `now` or `preserve`. The default is `now` for `touch` only.'),
    modification_time_format: defaulted(text, TIME_FORMAT, 'How that is written, with %Y, %m, %d, %H, %M and %S.'),
    access_time: optional(text, 'As `modification_time`.'),
    access_time_format: defaulted(text, TIME_FORMAT, 'As `modification_time_format`.'),
  },
  returns: { path: 'The path; it is called `dest` for links and `touch`.', ...PATH_FACTS },
})

export const stat = defineSpec({
  name: 'stat',
  about: 'Registers what is at a path.',
  args: {
    path: required(path, 'The path to look at.', ['dest', 'name']),
    follow: defaulted(flag, false, 'Look at what a symlink points to.'),
    get_checksum: defaulted(flag, true, 'Hash the content of a file.'),
    checksum_algorithm: algorithm,
    get_mime: defaulted(flag, true, 'Ask the `file` program for the type.', ['mime', 'mime_type', 'mime-type']),
    get_attributes: defaulted(flag, true, 'Ask `lsattr` for the flags.', ['attr', 'attributes']),
  },
  returns: {
    stat: '`exists`, and if so `isdir`, `isreg`, `islnk`, `lnk_target`, `mode`, `pw_name`, `size`, `mtime`, `checksum` and more.',
  },
})

export const slurp = defineSpec({
  name: 'slurp',
  about: 'Registers the content of a file.',
  args: { src: required(path, 'The file to read.', ['path']) },
  returns: { content: 'The content in base64.', source: 'The path.', encoding: 'Always base64.' },
})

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
    checksum_algorithm: algorithm,
  },
  returns: {
    files: 'For each match its `path`, with the details that stat gives.',
    matched: 'How many matched.',
    examined: 'How many were looked at.',
    skipped_paths: 'The folders that could not be read, and why.',
  },
})
