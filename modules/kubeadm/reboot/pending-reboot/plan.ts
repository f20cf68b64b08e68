import type { Host, Planner } from '#agent/api/plan.ts'
import { newerKernel, whyUnknown, withBootEntry } from '#agent/kubeadm/boot-entry.ts'
import { refuse } from '#lib/errors.ts'
import { runningKernel, unverifiedBoot } from '../boot-state.ts'
import type * as specs from './spec.ts'

/** Debian's and Ubuntu's, then SUSE's. */
const FLAG_FILES = ['/var/run/reboot-required', '/run/reboot-required', '/run/reboot-needed']

export const pendingReboot: Planner<typeof specs.pendingReboot> = async (args, host) => {
  const running = runningKernel(host)
  const entry = await withBootEntry(host, (found) => found)
  const boots = entry?.release
  const present = boots ?? running
  const kernel = args.kernel ?? newerKernel(host.files, present) ?? present
  const expected = unverifiedBoot(host)
  if (expected === kernel && running !== kernel && !args.again) {
    refuse(
      `This host was rebooted for ${kernel} and came back on ${running}`,
      'Repair the default entry of its boot loader, then add `-e again=true`.',
    )
  }
  const next = args.kernel ?? boots ?? kernel
  const isOpen = entry?.unknown !== undefined
  const waiting = `${running} runs, and ${next} is ${isOpen && !args.kernel ? 'installed' : 'to boot'}`
  const cause = next === running ? await rebootFlag(host) : waiting
  const unverified = !cause && expected !== undefined
  const current = `${running} runs, and ${isOpen ? 'is the newest' : 'would boot again'}`
  const idle = unverified ? 'it was rebooted, but has not been verified' : current
  const pinned =
    !cause && kernel !== running ? [`${kernel} is installed, but the default boot entry is ${running}`] : []
  return {
    result: { needed: cause !== undefined, unverified, reason: cause ?? idle, kernel },
    warnings: isOpen ? [whyUnknown(entry)] : pinned,
  }
}

async function rebootFlag(host: Host): Promise<string | undefined> {
  const flag = FLAG_FILES.find((path) => host.files.stat(path))
  if (flag) {
    const packages = [...new Set(host.files.readText(`${flag}.pkgs`)?.match(/\S+/g))]
    return packages.length > 0 ? `${flag} is set by ${packages.join(', ')}` : `${flag} is set`
  }
  if (!host.live) return undefined
  return needsRestarting(await host.query(['needs-restarting', '-r'], { env: { LC_ALL: 'C' } }))
}

/** The RHEL family's tool. It exits with 1 on its own failures too. */
export function needsRestarting({ rc, stdout }: { rc: number; stdout: string }): string | undefined {
  if (rc !== 1 || !stdout.includes('Reboot is required')) return undefined
  const packages = [...stdout.matchAll(/^ +(?:\* )?(\S+)/gm)].map(([, name]) => name)
  return `needs-restarting asks for it, after updates of ${packages.join(', ')}`
}
