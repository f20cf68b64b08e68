import type { Sandbox } from '#agent/api/containers.ts'
import type { Change, Host, Planner, Wait } from '#agent/api/plan.ts'
import { fullName } from '#agent/formats/kube-objects.ts'
import { kubeletDriver } from '#agent/kubeadm/kubelet-driver.ts'
import { criSocket, runtimeService } from '#agent/kubeadm/kubelet.ts'
import { readContainerd, textsOf, usesSystemdCgroups } from '#agent/kubeadm/node-config/containerd-config.ts'
import { resolverFault } from '#agent/kubeadm/node-config/kubelet-paths.ts'
import { settingOf } from '#agent/kubeadm/node-config/kubelet-view.ts'
import { inspectEtcd, requireSpare } from '#agent/kubeadm/quorum.ts'
import { findSetting, parseToml } from '#agent/formats/toml.ts'
import { runsKubelet, runtimeAnswers } from '../services.ts'
import type * as specs from './spec.ts'

export const restartSandboxes: Planner<typeof specs.restartSandboxes> = async ({ made_with, allow_downtime }, host) => {
  if (!runsKubelet(host)) return {}
  if (!(await runtimeAnswers(host))) return { unknown: 'the runtime does not answer yet, so its pods are not known' }
  const ready = (await host.containers().sandboxes()).filter((sandbox) => sandbox.ready)
  const stale = made_with === 'cgroup-driver' ? await withOtherDriver(host, ready) : withBadResolvers(host, ready)
  const endsEtcd = stale.some(({ labels }) => labels.component === 'etcd' && labels.tier === 'control-plane')
  const isServing =
    endsEtcd &&
    (await host
      .etcd()
      .health()
      .catch(() => false)) === true
  const quorum = isServing ? await inspectEtcd(host) : undefined
  const why = made_with === 'cgroup-driver' ? 'it has the other cgroup driver' : 'it has no resolver that it can use'
  return {
    changes: stale.map(({ id, pod }): Change => ({ kind: 'restart-sandbox', id, pod: fullName(pod), why })),
    waits: stale
      .filter(({ labels }) => isCoreDns(labels) || labels.tier === 'control-plane')
      .map((each) => runsAgain(host, each)),
    warnings: quorum ? requireSpare(quorum.clusters, quorum.identity, allow_downtime) : [],
  }
}

/** A container gets the driver of its sandbox. Nothing is restarted until containerd has kubelet's. */
async function withOtherDriver(host: Host, sandboxes: Sandbox[]): Promise<Sandbox[]> {
  if (runtimeService(criSocket(host)) !== 'containerd') return []
  const isSystemd = await usesSystemdCgroups(host)
  if (kubeletDriver(host) !== (isSystemd ? 'systemd' : 'cgroupfs')) return []
  const origins = await Promise.all(sandboxes.map(({ id }) => host.containers().originOf!(id)))
  return sandboxes.filter((_, index) => origins[index]!.systemdCgroup === !isSystemd)
}

/** A sandbox keeps the copy of resolv.conf that it was made with. */
function withBadResolvers(host: Host, sandboxes: Sandbox[]): Sandbox[] {
  const { files } = host
  if (resolverFault(files, settingOf(files, 'resolv-conf', 'resolvConf').value ?? '/etc/resolv.conf')) return []
  const roots = readContainerd(host, parseToml('')).configs.flatMap((config) =>
    textsOf(findSetting(config, ['root'])?.value),
  )
  const copiesOf = (id: string) => [
    `${roots.at(-1) ?? '/var/lib/containerd'}/io.containerd.grpc.v1.cri/sandboxes/${id}/resolv.conf`,
    `/run/containers/storage/overlay-containers/${id}/userdata/resolv.conf`,
    `/var/lib/docker/containers/${id}/resolv.conf`,
  ]
  const isBad = (path: string) => files.stat(path) && resolverFault(files, path)
  return sandboxes.filter(({ id, labels }) => isCoreDns(labels) && copiesOf(id).some(isBad))
}

function isCoreDns(labels: Record<string, string>): boolean {
  return labels['k8s-app'] === 'kube-dns'
}

/** Any other pod may be one that is not to start again. */
function runsAgain(host: Host, { id, pod }: Sandbox): Wait {
  return {
    what: `pod ${fullName(pod)} to run again`,
    timeout: 120,
    hint: `See /var/log/pods/${pod.namespace}_${pod.name}_* and \`journalctl -u kubelet\` on the host.`,
    async until() {
      const own = (await host.containers().containers()).filter(
        (each) => each.pod.uid === pod.uid && each.sandboxId !== id,
      )
      // CoreDNS finds a loop within a second.
      return (
        own.some(({ state, started }) => state === 'running' && Date.now() - started > 2000) ||
        'it has no container that stays up'
      )
    },
  }
}
