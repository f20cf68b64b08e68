import type { Container } from '../host/containers.ts'
import type { Host } from '../host/host.ts'

export type Process = NonNullable<Container['process']> & { fromProc?: boolean }

/** What a container's process was started with. cri-dockerd tells only its pid, and /proc has the rest. */
export function processOf(host: Pick<Host, 'files'>, { process, pid }: Container): Process | undefined {
  if (process || !pid) return process
  // Both are empty for a process that is ending, so only arguments that are read later vouch for an empty environment.
  const [env, args] = [entriesOf(host, `/proc/${pid}/environ`), entriesOf(host, `/proc/${pid}/cmdline`)]
  if (!env || !args?.length) return undefined
  // With `init` in Docker's daemon.json, the pid is that of `docker-init -- COMMAND`.
  const isWrapped = args[0]!.endsWith('/docker-init') && args[1] === '--'
  return { args: isWrapped ? args.slice(2) : args, env, fromProc: true }
}

function entriesOf({ files }: Pick<Host, 'files'>, path: string): string[] | undefined {
  try {
    const text = files.readText(path)
    return text === '' ? [] : text?.replace(/\0$/, '').split('\0')
  } catch {
    // It has just ended, or is another user's.
    return undefined
  }
}
