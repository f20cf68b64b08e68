import type { Change, Planner } from '#agent/api/plan.ts'
import { neededModules } from '#agent/kubeadm/kernel-modules.ts'
import { refuse } from '#lib/errors.ts'
import { FileEdits, OWN_MODULES } from '../file-edits.ts'
import type * as specs from './spec.ts'

export const prepareModules: Planner<typeof specs.prepareModules> = ({ preflight }, host) => {
  const modules = neededModules(host)
  const edits = new FileEdits(host.files)
  for (const { name, returns, bans } of modules) {
    for (const ban of bans) {
      if (!edits.isLocal(ban))
        refuse(
          `${ban.path} forbids the module ${name}, and belongs to a package`,
          'Copy it to /etc/modprobe.d, and run again.',
        )
      edits.replace(ban, `allow ${name}`, (line) => `#${line}`)
    }
    if (!returns) edits.append(OWN_MODULES, `load ${name} at boot`, name)
  }
  if (preflight) return {}
  // A rollback leaves them loaded: by then they are in use, and to unload one would cut off running pods.
  const loads = modules
    .filter(({ isLoaded }) => !isLoaded)
    .map(({ name }): Change => ({ kind: 'command', argv: ['modprobe', name], repeatable: true, undo: 'nothing' }))
  return { changes: [...edits.changes(), ...(host.live ? loads : [])] }
}
