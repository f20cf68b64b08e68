import type { Host, Planner } from '#agent/api/plan.ts'
import { shellQuote } from '#lib/data.ts'
import { failure, NodemendError, refuse } from '#lib/errors.ts'
import type { Change, CommandOutcome } from '#protocol/change.ts'
import { BOOT_ID_PATH, parseBootId } from '../boot-id.ts'
import type * as specs from './spec.ts'

/**
 * The first step of a reboot. Only a step with a change is journaled, and a resumed run must find the old boot id
 * there even if the host went down before the second step was recorded.
 */
export const noteBoot: Planner<typeof specs.noteBoot> = async ({ command }, host) => ({
  changes: [{ kind: 'command', argv: ['cat', BOOT_ID_PATH], repeatable: true, undo: 'nothing' }],
  result: { changed: false, boot_id: currentBoot(host), boot_time: command && (await bootTime(command, host)) },
})

/** Ends the boot `from`. Once that is over there is nothing to do, which makes the step safe to repeat. */
export const endBoot: Planner<typeof specs.endBoot> = ({ from, command, folders, msg }, host) => {
  const line = folders ? foundIn(folders, command ?? `shutdown -r 0 ${shellQuote(msg)}`, host) : command
  const argv = line ? ['/bin/sh', '-c', line] : ['systemctl', 'reboot', `--message=${msg}`]
  const change: Change = { kind: 'command', argv, repeatable: true, anyStatus: true, undo: 'nothing' }
  return {
    changes: currentBoot(host) === from ? [change] : [],
    result: ([outcome]) => ({ outcome: outcome as CommandOutcome | undefined }),
  }
}

async function bootTime(command: string, host: Host): Promise<string> {
  const { rc, stdout, stderr } = await host.query(['/bin/sh', '-c', command])
  if (rc === 0 && stdout.trim()) return stdout.trim()
  throw failure(`boot_time_command gave no time (status ${rc}): ${stderr.trim()}`, 'Correct it, or leave it out.')
}

/** The command line, with the whole path of its program. */
function foundIn(folders: string[], line: string, { files }: Host): string {
  return line.replace(/^[^\s/]\S*/, (program) => {
    const path = folders.map((folder) => `${folder}/${program}`).find((each) => files.stat(each))
    if (!path) throw failure(`There is no ${program} in ${folders.join(', ')}`, 'Add its folder to `search_paths`.')
    return shellQuote(path)
  })
}

function currentBoot({ files, live }: Host): string {
  if (!live) throw new NodemendError('not-live', 'A reboot needs a running host')
  const id = parseBootId(files.readText(BOOT_ID_PATH) ?? '')
  if (id) return id
  refuse(`${BOOT_ID_PATH} holds no boot id, so a reboot could not be verified`, 'Check that /proc is mounted.')
}
