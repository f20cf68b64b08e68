// The controller's folder of programs, for clusters that reach no repository.
import { join, resolve } from 'node:path'
import { isFile } from '#controller/files/disk.ts'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { refuse } from '#lib/errors.ts'
import { PROGRAMS, type Offered } from './arguments.ts'

/** A folder that is named after the version, or else the folder itself. The host checks what the programs say. */
export async function offerBinaries(
  { binaries_dir, version }: { binaries_dir?: string; version: string },
  context: ActionContext,
): Promise<Offered> {
  if (!binaries_dir) return {}
  const top = resolve(binaries_dir)
  const has = (folder: string, name: string) => isFile(join(folder, name))
  const folder = [join(top, version), join(top, version.slice(1)), top].find(
    (each) => has(each, 'kubeadm') && has(each, 'kubelet'),
  )
  if (!folder) refuse(`${top} has no kubeadm and kubelet for ${version}`, `Put them into ${join(top, version)}.`)
  const names = PROGRAMS.filter((name) => has(folder, name))
  const bodies = await Promise.all(names.map((name) => context.offerFile(join(folder, name))))
  return { binaries: Object.fromEntries(names.map((name, index) => [name, bodies[index]!])) }
}
