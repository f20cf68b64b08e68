import { defaulted, defineSpec, flag, oneOf, path, required } from '#protocol/spec.ts'
import { line, word } from '../arguments.ts'

// prettier-ignore
const ITEMS = [
  'core', 'data', 'fsize', 'memlock', 'nofile', 'rss', 'stack', 'cpu', 'nproc', 'as', 'maxlogins', 'maxsyslogins',
  'priority', 'locks', 'sigpending', 'msgqueue', 'nice', 'rtprio', 'chroot',
] as const

export const pamLimits = defineSpec({
  name: 'pam_limits',
  about: "Keeps a limit for users' sessions in limits.conf.",
  args: {
    domain: required(word, 'A user, `@group`, `*`, or a range of ids.'),
    limit_type: required(oneOf('soft', 'hard', '-'), 'Which limit it is, where `-` means both.'),
    limit_item: required(oneOf(...ITEMS), 'What is limited.'),
    value: required(word, 'A number, or `unlimited`, `infinity` or -1. `nice` and `priority` take -20 to 19.'),
    use_max: defaulted(flag, false, 'Keep a higher value that the file has.'),
    use_min: defaulted(flag, false, 'Keep a lower one.'),
    dest: defaulted(path, '/etc/security/limits.conf', 'The file. It is made if it is missing.'),
    comment: defaulted(line, '', 'A comment for the line, if that is written.'),
    backup: defaulted(flag, false, 'Keep a dated copy beside the file.'),
  },
  returns: { msg: 'The line, as the file now has it.', backup_file: 'Where the copy was put, if one was made.' },
  readsAhead: true,
})
