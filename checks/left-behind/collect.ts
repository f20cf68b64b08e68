import { readExtraAddress } from '#agent/kubeadm/address-trial.ts'
import { defineCollector, EVERY_ROLE } from '../collector.ts'

export const leftovers = defineCollector({ on: [...EVERY_ROLE, 'none'] }, ({ host }) => {
  const { lock, temporary } = host.leftovers()
  // Only a program's name, since its arguments may hold a secret.
  const programOf = (pid: number) => host.files.readText(`/proc/${pid}/comm`)?.trim()
  const processes = (lock?.processes ?? []).map((each) => ({ ...each, program: programOf(each.pid) }))
  return { lock: lock && { ...lock, processes }, temporary, extraAddress: readExtraAddress(host)?.address }
})
