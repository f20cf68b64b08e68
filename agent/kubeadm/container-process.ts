import { orUndefined } from '#lib/data.ts'
import type { Container } from '../api/containers.ts'
import type { HasFiles } from '../api/host.ts'

export type Process = NonNullable<Container['process']> & { fromProc?: boolean }

/** What a container's process was started with. cri-dockerd tells only its pid, and /proc has the rest. */
export function readProcess(host: HasFiles, { process, pid }: Container): Process | undefined {
  if (process || !pid) return process
  // Both are empty for a process that is ending, so only arguments that are read later vouch for an empty environment.
  const [env, args] = [readEntries(host, `/proc/${pid}/environ`), readEntries(host, `/proc/${pid}/cmdline`)]
  if (!env || !args?.length) return undefined
  // With `init` in Docker's daemon.json, the pid is that of `docker-init -- COMMAND`.
  const isWrapped = args[0]!.endsWith('/docker-init') && args[1] === '--'
  return { args: isWrapped ? args.slice(2) : args, env, fromProc: true }
}

function readEntries({ files }: HasFiles, path: string): string[] | undefined {
  // It may have just ended, or be another user's.
  const text = orUndefined(() => files.readText(path))
  return text === '' ? [] : text?.replace(/\0$/, '').split('\0')
}
