import { NodemendError } from '#lib/errors.ts'
import type { WritableHost } from '../os/writable-host.ts'

/** One of systemd's programs, which must succeed. */
export async function run(host: WritableHost, ...argv: string[]): Promise<void> {
  const { rc, stderr } = await host.run({ argv })
  if (rc === 0) return
  throw new NodemendError('task-failed', `\`${argv.slice(0, 3).join(' ')}\` failed: ${stderr.trim()}`, {
    hint: 'Check that systemd answers, then run again.',
  })
}
