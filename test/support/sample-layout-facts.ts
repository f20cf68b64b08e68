// The facts of a healthy cluster in each of the sample layouts.
import t from 'tap'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { evaluate } from '#controller/doctor/evaluate.ts'
import { hostWith } from '../agent/cluster/fake-cluster.ts'
import { startAgent } from './agent.ts'
import { CHECKS, NO_RUNS, set } from './sample-facts.ts'
import * as layouts from './sample-layouts.ts'
import { ETCD_HOSTS, PLANES } from './sample-layouts.ts'

const ADDRESSES = { ...PLANES, ...ETCD_HOSTS, w1: '192.0.2.21', lb: '192.0.2.41' }
export const ALL_FACTS = ['addresses', 'pki', 'manifests', 'etcd', 'storage', 'services', 'system', 'pods']

export async function read(host, files) {
  const machine = await hostWith(t, files)
  const agent = startAgent({ root: machine.root })
  const { result } = await agent.task('node_health', { facts: ALL_FACTS }, { check: true })
  const { runs, flags, peerUrls, dataDir } = findEtcd(machine) ?? {}
  const member = runs && { runs, name: flags.name, peerUrls, dataDir }
  await agent.close()
  return { ...result, host, member, wanted: [], clockAhead: 0, held: ['127.0.0.1', ADDRESSES[host]] }
}

/** What the agent reads from the files, and a sound answer for each section that it wanted a running host for. */
async function running(trees) {
  const hosts = await Promise.all(Object.entries(trees).map(([host, files]) => read(host, files)))
  const members = hosts.flatMap(({ host, member: etcd }, index) => {
    const clientUrls = [`https://${ADDRESSES[host]}:2379`]
    return etcd
      ? { id: `${index + 10}`, name: etcd.name, peerUrls: etcd.peerUrls, clientUrls, health: true, answers: true }
      : []
  })
  const nodes = hosts
    .filter(({ role }) => /plane|worker/.test(role))
    .map(({ name }) => ({ name, addresses: [ADDRESSES[name]], podRanges: [] }))
  return hosts.map(({ member: etcd, missing, ...node }, index) => {
    for (const server of [node.addresses.servers, node.addresses.backends, node.addresses.etcdServers].flat(2))
      server.answers = true
    const isUnit = etcd?.runs === 'unit'
    const status = { memberId: `${index + 10}`, clusterId: '7', leader: '10' }
    const sound = {
      etcd: {
        ...etcd,
        health: true,
        milliseconds: 9,
        service: isUnit ? 'etcd' : undefined,
        status,
        members,
        alarms: [],
      },
      storage:
        node.addresses.etcdServers.length === 0
          ? []
          : [{ urls: members.flatMap(({ clientUrls }) => clientUrls), override: false, members, alarms: [] }],
      services: [{ name: isUnit ? 'etcd' : 'haproxy', isEtcd: isUnit, state: 'active (running)', disks: [] }],
      pods: [],
      // A host of etcd has no pods to forward for.
      system: {
        kubelet: 'active',
        runtime: { service: 'containerd', health: true },
        swap: [],
        forwarding: node.role !== 'etcd',
        cgroupDrivers: {},
        disks: [],
      },
    }
    const ofPlane = node.role === 'control-plane' && {
      api: { health: true, milliseconds: 9 },
      cluster: { nodes, servers: [], caKeyIds: [], cnis: [], leases: [] },
    }
    return {
      ...node,
      ...Object.fromEntries(Object.keys(missing).map((name) => [name, sound[name]])),
      ...ofPlane,
      missing: {},
    }
  })
}

const oneOfEach = ({ cp2: _, cp3: __, ...others }) => others
export const trees = {
  spray: layouts.kubespray(),
  apart: layouts.kubespray({ members: ETCD_HOSTS }),
  vip: layouts.behindVip(),
}
export const CLUSTERS = {
  spray: await running(trees.spray),
  apart: await running(trees.apart),
  vip: await running(trees.vip),
  external: await running(layouts.externalEtcd()),
  balanced: await running(oneOfEach(layouts.behindVip({ apart: true }))),
  kubeKey: await running(oneOfEach(layouts.kubeKey(4))),
  sealos: await running(oneOfEach(layouts.sealos())),
}

export function diagnose(kind, plant) {
  const hosts = Object.fromEntries(structuredClone(CLUSTERS[kind]).map((node) => [node.host, node]))
  plant(hosts)
  const { findings, unchecked } = evaluate(
    CHECKS,
    Object.values(hosts),
    () => true,
    { flags: [] },
    { lost: [], runs: NO_RUNS, backups: () => [] },
  )
  const roots = findings.filter(({ causedBy }) => !causedBy)
  const causes = roots.map(
    ({ severity, host, message, fix }) => `${severity} ${host}: ${message}${fix ? ` → ${fix.slice(9)}` : ''}`,
  )
  return { roots, causes, unchecked }
}

/** Every view shares its members. */
export const memberOf = ({ cp1 }, name) => (cp1.etcd ?? cp1.storage[0]).members.find((each) => each.name === name)
export const leaveOut = (hosts, names) => Object.keys(names).forEach((name) => delete hosts[name])
export function stopUnit(node) {
  set(node.etcd, { status: undefined, health: 'refused', members: [] })
  node.services[0].state = 'failed (failed)'
}
