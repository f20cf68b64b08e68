import { NodemendError } from '../../../../protocol/errors.ts'
import type { Machine } from '../../../host/host.ts'

/** One of systemd's programs, which must succeed. */
export async function run(machine: Machine, ...argv: string[]): Promise<void> {
  const { rc, stderr } = await machine.run({ argv })
  if (rc === 0) return
  throw new NodemendError('task-failed', `\`${argv.slice(0, 3).join(' ')}\` failed: ${stderr.trim()}`, {
    hint: 'Check that systemd answers, then run again.',
  })
}
