import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { badArguments, failure } from '#lib/errors.ts'
import type { ChangeOf } from '#protocol/change.ts'
import { variableIn, withVariable } from '../variables.ts'
import type * as specs from './spec.ts'

const ENFORCE = '/sys/fs/selinux/enforce'

export const selinux: Planner<typeof specs.selinux> = async ({ state, configfile, ...args }, host) => {
  const { files } = host
  const text = files.readText(configfile)
  if (text === undefined) throw failure(`Unable to find file ${configfile}`, "Install SELinux's policy package first.")
  if (state !== 'disabled' && !args.policy) {
    throw badArguments(`selinux needs \`policy\` for \`state: ${state}\``, 'It is usually `targeted`.')
  }
  const [oldState, oldPolicy] = [variableIn(text, 'SELINUX'), variableIn(text, 'SELINUXTYPE')]
  const policy = args.policy || oldPolicy
  const changes: Change[] = []
  const notes: string[] = []
  let content = text
  if (policy && policy !== oldPolicy) {
    if (!/^[\w.-]+$/.test(policy) || !files.stat(`/etc/selinux/${policy}/policy`))
      throw failure(`Policy ${policy} does not exist in /etc/selinux/`, 'Install it first.')
    content = withVariable(content, 'SELINUXTYPE', policy)
    notes.push(`SELinux policy configuration in '${configfile}' changed from '${oldPolicy}' to '${policy}'`)
  }

  const enforce = files.readText(ENFORCE)?.trim()
  const running = enforce === undefined ? 'disabled' : enforce === '1' ? 'enforcing' : 'permissive'
  // Until the reboot, permissive is the nearest to disabled.
  const wanted = state === 'enforcing' ? '1' : '0'
  if (enforce !== undefined && enforce !== wanted) {
    const change = reversible(['setenforce', wanted], ['setenforce', enforce])
    changes.push({ ...change, assumes: [{ kind: 'write', path: ENFORCE, content: wanted }] })
    if (state !== 'disabled') notes.push(`SELinux state changed from '${running}' to '${state}'`)
  }
  content = withVariable(content, 'SELINUX', state)
  if (state !== oldState) notes.push(`Config SELinux state changed from '${oldState}' to '${state}'`)
  if (content !== text) changes.push({ kind: 'write', path: files.absolute(configfile), content })
  if (args.update_kernel_param && host.live) changes.push(...(await kernelParameter(state === 'disabled', host)))

  const reboot_required = (state === 'disabled') !== (running === 'disabled')
  return {
    changes,
    warnings: reboot_required ? [`SELinux will be ${state} only after a reboot`] : [],
    result: { msg: notes.join(', '), configfile, policy: policy ?? null, state, reboot_required },
  }
}

/** One change for each kernel that differs, so that a rollback leaves each as it was. */
async function kernelParameter(disabled: boolean, host: Host): Promise<Change[]> {
  const { rc, stdout, stderr } = await host.query(['grubby', '--info=ALL'])
  if (rc !== 0)
    throw failure(`grubby could not list the kernels: ${stderr.trim()}`, '`update_kernel_param` needs grubby.')
  return [...stdout.matchAll(/^kernel="?(.*?)"?\nargs="(.*)"$/gm)].flatMap(([, kernel, words]) => {
    if (words!.split(' ').includes('selinux=0') === disabled) return []
    const grubby = (adds: boolean) => [
      'grubby',
      `--update-kernel=${kernel}`,
      adds ? '--args' : '--remove-args',
      'selinux=0',
    ]
    return reversible(grubby(disabled), grubby(!disabled))
  })
}

function reversible(argv: string[], undo: string[]): ChangeOf<'command'> {
  return { kind: 'command', argv, repeatable: true, undo: { argv: undo } }
}
