import type { Change } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { BOOT_ID_PATH, parseBootId } from '../../../../protocol/boot-id.ts'
import type { Host } from '../../../host/host.ts'
import type { Planner } from '../../module.ts'

/**
 * The first step of a reboot. Only a step with a change is journaled, and a resumed run must find the old boot id
 * there even if the host went down before the second step was recorded.
 */
export const noteBoot: Planner<object> = (_args, host) => ({
  changes: [{ kind: 'command', argv: ['cat', BOOT_ID_PATH], repeatable: true, undo: 'nothing' }],
  result: { changed: false, boot_id: currentBoot(host) },
})

/** Ends the boot `from`. Once that is over there is nothing to do, which makes the step safe to repeat. */
export const endBoot: Planner<{ from: string; command?: string; msg: string }> = ({ from, command, msg }, host) => {
  const argv = command ? ['/bin/sh', '-c', command] : ['systemctl', 'reboot', `--message=${msg}`]
  const change: Change = { kind: 'command', argv, repeatable: true, anyStatus: true, undo: 'nothing' }
  return { changes: currentBoot(host) === from ? [change] : [], result: ([outcome]) => ({ outcome }) }
}

function currentBoot({ files, live }: Host): string {
  if (!live) throw new NodemendError('not-live', 'A reboot needs a running host')
  const id = parseBootId(files.readText(BOOT_ID_PATH) ?? '')
  if (id) return id
  throw new NodemendError('refused', `${BOOT_ID_PATH} holds no boot id, so a reboot could not be verified`, {
    hint: 'Check that /proc is mounted.',
  })
}
