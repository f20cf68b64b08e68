import { SYSTEM_PATH } from '#agent/os/processes.ts'
import type { Collector } from './source.ts'

const LEVELS: Record<string, string> = { a: 'alpha', b: 'beta', rc: 'candidate' }

/** Of the Python that Ansible would choose, if there is one. No file has its whole version, and `-V` starts nothing. */
export const python: Collector = async ({ files, query }, { interpreter, gather_timeout }) => {
  const names = [...[14, 13, 12, 11, 10, 9, 8].map((minor) => `python3.${minor}`), 'python3']
  const paths = names.flatMap((name) => SYSTEM_PATH.map((folder) => `${folder}/${name}`))
  // It may also be `auto`, or a command line.
  const named = interpreter && /^\/\S+$/.test(interpreter) ? [interpreter] : []
  const executable = [...named, ...paths, '/usr/libexec/platform-python'].find((path) => files.lstat(path))
  if (!executable) return {}
  const { stdout } = await query([executable, '-V'], { timeout: gather_timeout })
  const [whole, ...parts] = /(\d+)\.(\d+)\.(\d+)(?:(a|b|rc)(\d+))?/.exec(stdout) ?? []
  if (!whole) return {}
  const [major, minor, micro] = parts.map(Number)
  const version = { major, minor, micro, releaselevel: LEVELS[parts[3]!] ?? 'final', serial: Number(parts[4] ?? 0) }
  return {
    python_version: whole,
    python: { executable, type: 'cpython', has_sslcontext: true, version, version_info: Object.values(version) },
  }
}
