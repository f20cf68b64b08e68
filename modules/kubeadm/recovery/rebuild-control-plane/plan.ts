import { basename, dirname, join } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { endpointOf } from '#agent/formats/address-fields.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { resolveOn } from '#agent/kubeadm/api-route.ts'
import { serverOf } from '#agent/kubeadm/credentials.ts'
import { KUBEADM_FLAGS } from '#agent/kubeadm/kubelet-command.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { runningService } from '#agent/kubeadm/running-service.ts'
import { STOPPED_PREFIX } from '#agent/kubeadm/static-pods.ts'
import { isInUse, readHostname, serviceCommand } from '#agent/kubeadm/units.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { refuse } from '#lib/errors.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { requireRestoreRoom } from '../data-folders.ts'
import { updateNote } from '../note.ts'
import type * as specs from './spec.ts'

export const rebuildControlPlane: Planner<typeof specs.rebuildControlPlane> = async (args, host) => {
  await requireKubelet(host, args.kubernetesVersion)
  requireRestoreRoom(host, '/var/lib/etcd', args.size)
  const runs = host.live && (await runningService(host, 'kubelet'))
  const isWanted =
    runs || (host.live && (await host.query(['systemctl', 'is-active', 'kubelet'])).stdout.startsWith('activating'))
  const changes: Change[] = [
    ...updateNote(host, { rebuild: { hasFiles: false, moved: args.plan.moved } }),
    // It would start on half of the files.
    ...(isWanted ? [{ kind: 'unit', action: 'stop', name: 'kubelet' } as const] : []),
  ]
  for (const file of args.files) changes.push(...(await put(file, host)))
  return { changes }
}

async function put({ path: given, type, target, body, ...attributes }: specs.SentFile, host: Host): Promise<Change[]> {
  const { files } = host
  if (type === 'directory') return files.stat(given) ? [] : [{ kind: 'mkdir', path: given, ...attributes }]
  if (type === 'link') {
    const old = files.lstat(given)
    if (old?.target === target) return []
    if (old?.type === 'directory' && files.list(given).length > 0)
      refuse(`${given} is a folder here, and a link to ${target} in the backup`, 'Move it away.')
    const link: Change = { kind: 'link', path: given, target: target!, uid: attributes.uid, gid: attributes.gid }
    return old?.type === 'directory' ? [{ kind: 'remove', path: given }, link] : [link]
  }
  const content = await host.body(body!)
  const path = isControlPlanePod(given, content) ? join(dirname(given), STOPPED_PREFIX + basename(given)) : given
  return files.read(path)?.equals(content) ? [] : [{ kind: 'write', path, content, ...attributes, secret: true }]
}

/** Not a patch of kubeadm's, which may be a Pod too. */
function isControlPlanePod(path: string, content: Buffer): boolean {
  const pod =
    /\.(?:ya?ml|json)$/.test(path) && !path.includes('/patches/') ? parseObject<Pod>(content.toString()) : undefined
  return pod?.kind === 'Pod' && CONTROL_PLANE.includes(pod.metadata?.name)
}

/** A kubelet may be older than its API server, and never newer. */
async function requireKubelet(host: Host, wanted = ''): Promise<void> {
  const [program = 'kubelet'] = serviceCommand(host.files, 'kubelet').argv
  const own = host.live ? (await host.query([program, '--version'])).stdout : ''
  const [minor, wantedMinor] = [own, wanted].map((version) => Number(/v1\.(\d+)/.exec(version)?.[1]))
  if (minor! > wantedMinor!)
    refuse(
      `This host has the kubelet of ${own.trim()}, and the backup is of ${wanted}`,
      `Install the packages of ${wanted}.`,
    )
}

export const adoptRebuiltHost: Planner<typeof specs.adoptRebuiltHost> = async ({ node, moved }, host) => {
  const etcd = findEtcd(host)
  if (!etcd)
    refuse(
      'The backup has no settings for etcd, which ran on hosts of its own',
      'Set those up, and add them to the inventory.',
    )
  const services = ['kubelet', ...(etcd.runs === 'unit' ? [etcd.service] : [])]
  for (const service of host.live ? services : []) requireProgram(host, service)
  await requireEndpoint(host)
  const disabled = services.filter((service) => !isInUse(host.files, service))
  return {
    changes: [
      ...keepNodeName(host, node),
      { kind: 'unit', action: 'daemon-reload' },
      ...disabled.map((name): Change => ({ kind: 'unit', action: 'enable', name })),
      ...updateNote(host, { rebuild: { hasFiles: true, moved } }),
    ],
  }
}

function requireProgram({ files }: Host, service: string): void {
  const [program] = serviceCommand(files, service).argv
  if (!program?.startsWith('/') || files.stat(program)) return
  refuse(`${service}.service runs ${program}, which this host lacks`, 'Install it there, and run again.')
}

async function requireEndpoint(host: Host): Promise<void> {
  const endpoint = endpointOf(serverOf(host.files, '/etc/kubernetes/admin.conf'))
  const name = endpoint && splitHostPort(endpoint).host
  if (!name || !host.live || (await resolveOn(host, name)).length > 0) return
  refuse(`This host cannot resolve ${name}, the cluster's endpoint`, 'Add it to DNS or to /etc/hosts, and run again.')
}

/** kubelet's certificate, the Node and the etcd member all have the lost host's name. */
function keepNodeName(host: Host, node: string): Change[] {
  const { files } = host
  if ((readKubelet(host).flags['hostname-override'] || readHostname(files)).trim().toLowerCase() === node) return []
  const [text, start] = [files.readText(KUBEADM_FLAGS) ?? 'KUBELET_KUBEADM_ARGS=""\n', /^KUBELET_KUBEADM_ARGS="/m]
  if (!start.test(text) || !serviceCommand(files, 'kubelet').environmentFiles.includes(KUBEADM_FLAGS))
    refuse(`This host's name is not ${node}, and kubelet does not read kubeadm's flags`, `Rename the host to ${node}.`)
  const content = text.replace(start, (found) => `${found}--hostname-override=${node} `)
  return [{ kind: 'write', path: KUBEADM_FLAGS, content, why: `the node stays ${node}` }]
}
