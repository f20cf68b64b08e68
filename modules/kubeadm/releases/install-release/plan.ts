import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { KUBEADM_FLAGS } from '#agent/kubeadm/kubelet-command.ts'
import { UNIT_FOLDERS } from '#agent/kubeadm/units.ts'
import { isDpkgCut } from '../apt.ts'
import { PROGRAMS } from '../arguments.ts'
import { openRepository } from '../managers.ts'
import { installedPath, versionOf } from '../programs.ts'
import { packagesOf } from '../repository.ts'
import type * as specs from './spec.ts'

const UNIT = '/etc/systemd/system/kubelet.service'

export const installRelease: Planner<typeof specs.installRelease> = async (args, host) => {
  const { version, binaries } = args
  const found = await Promise.all(PROGRAMS.map((name) => versionOf(host, name)))
  const [kubeadm, kubelet, kubectl] = found
  const names = PROGRAMS.filter((name) => name !== 'kubectl' || kubectl || !kubeadm)
  const unmask: Change[] =
    host.files.lstat(UNIT)?.target === '/dev/null' ? [{ kind: 'unit', action: 'unmask', name: 'kubelet' }] : []
  // kubectl alone is no reason, since one that no package owns may be of any version.
  if (!binaries && (kubeadm !== version || kubelet !== version || (await isDpkgCut(host)))) {
    const repository = await openRepository(host, args)
    const installation = await repository.install(packagesOf(repository, names, version))
    return { changes: [...unmask, ...installation], warnings: repository.warnings }
  }
  const due = names.filter((name) => binaries?.[name] && found[PROGRAMS.indexOf(name)] !== version)
  const write = (name: string): Change => {
    return { kind: 'write', path: installedPath(host, name), content: host.stream(binaries![name]!), mode: 0o755 }
  }
  const hasUnit = UNIT_FOLDERS.some((folder) => host.files.stat(`${folder}/kubelet.service`)?.type === 'file')
  return { changes: [...due.map(write), ...unmask, ...(hasUnit ? [] : writeUnit(host))] }
}

/** What the packages would have brought. */
function writeUnit(host: Host): Change[] {
  const flags = [
    '--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf',
    '--kubeconfig=/etc/kubernetes/kubelet.conf',
    '--config=/var/lib/kubelet/config.yaml',
  ]
  const content = `[Unit]
Description=kubelet
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
Environment="KUBELET_KUBECONFIG_ARGS=${flags[0]} ${flags[1]}" "KUBELET_CONFIG_ARGS=${flags[2]}"
EnvironmentFile=-${KUBEADM_FLAGS}
EnvironmentFile=-/etc/default/kubelet
ExecStart=${installedPath(host, 'kubelet')} $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
Restart=always
RestartSec=10

[Install]
WantedBy=multi-user.target
`
  return [
    { kind: 'write', path: UNIT, content, mode: 0o644, replaceLink: true },
    { kind: 'unit', action: 'daemon-reload' },
  ]
}
