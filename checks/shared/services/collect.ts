import { findApiBalancers } from '#agent/kubeadm/api-route.ts'
import { findVips } from '#agent/kubeadm/balancers.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { kernel as runningKernel } from '#agent/os/kernel.ts'
import { showUnit } from '#agent/os/systemd.ts'
import { defineCollector, EVERY_ROLE } from '../../collector.ts'

/** The units of etcd, balancers and VIPs. */
export const services = defineCollector({ on: EVERY_ROLE }, async ({ host }) => {
  const etcd = findEtcd(host)
  const member = etcd?.runs === 'unit' ? etcd : undefined
  const programs = [...findApiBalancers(host), ...findVips(host)].filter(({ runs }) => runs === 'unit')
  const names = new Set([member?.service ?? [], programs.map(({ name }) => name)].flat())
  const all = [...names].map(async (name) => {
    const unit = await showUnit(host, `${name}.service`)
    const isEtcd = name === member?.service
    // Discovery also counts settings that something other than a unit uses.
    return unit.LoadState === 'loaded'
      ? { name, isEtcd, state: stateOf(unit), disks: isEtcd ? diskOf(member.dataDir) : [] }
      : []
  })
  return (await Promise.all(all)).flat()
})

export function stateOf({ ActiveState, SubState }: Record<string, string>): string {
  return `${ActiveState} (${SubState})`
}

/** What is free, as shares from 0 to 1. */
export function diskOf(path: string) {
  const space = runningKernel.space(path)
  if (!space?.blocks) return []
  return [{ path, freeSpace: space.bavail / space.blocks, freeInodes: space.files ? space.ffree / space.files : 1 }]
}
