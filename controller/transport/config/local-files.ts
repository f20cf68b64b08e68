// Reads and extends the user's ssh_config, keys and known_hosts.
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { errnoOf, messageOf, NodemendError } from '#lib/errors.ts'

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').replace(/^\uFEFF/, '')
  } catch (error) {
    if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return undefined
    throw new NodemendError('unreadable-file', `Cannot read ${path}: ${messageOf(error)}`, {
      hint: 'Check that it is a file, and its permissions.',
    })
  }
}

/** Gives a function that adds a line to the file, even if the file's last line was left without an end. */
export function lineAppender(path: string, content: string): (line: string) => void {
  let separator = content === '' || content.endsWith('\n') ? '' : '\n'
  return (line) => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    appendFileSync(path, `${separator}${line}\n`, { mode: 0o600 })
    separator = ''
  }
}
