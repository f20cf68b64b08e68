import { NodemendError } from '#lib/errors.ts'

/** `problem` follows the file's name. */
export function badBackup(path: string, problem: string): NodemendError {
  return new NodemendError('unreadable-file', `${path} ${problem}.`, {
    hint: 'Copy it again from where it came from, or use another backup. `nodemend backups` lists them.',
  })
}
