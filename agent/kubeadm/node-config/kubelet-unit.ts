// The files that give kubelet its command line.
import { join } from 'node:path'
import { shellQuote } from '#lib/data.ts'
import { KUBEADMS_CONFIG } from '#protocol/config-faults.ts'
import { withoutFlag } from '../../formats/flag-text.ts'
import { flagList, parseFlags } from '../../formats/flags.ts'
import { KUBEADM_FLAGS, kubeletCommand } from '../kubelet-command.ts'
import { criSocket, DOCKERSHIM, nodeName, readKubelet } from '../kubelet.ts'
import { readHostname, serviceCommand, UNIT_FOLDERS, unitPaths, variablesIn } from '../units.ts'
import { asOwn, chooseCopy } from './copies.ts'
import { isExecutable, type Cure, type Fault } from './examine.ts'
import { KUBEADM_ARGS } from './kubelet-flags.ts'
import type { KubeletView } from './kubelet-view.ts'

const kind = 'kubelet-unit'
const DROP_IN = join(UNIT_FOLDERS[0]!, 'kubelet.service.d/10-kubeadm.conf')
const EXTRA_FILES = ['/etc/default/kubelet', '/etc/sysconfig/kubelet']
/** They say who a node is, or what is to run on it. */
const PEERS_OWN = ['--provider-id', '--node-labels', '--register-with-taints']

export function brokenUnit(view: KubeletView): Fault | undefined {
  const { files } = view
  const { argv, environmentFiles } = serviceCommand(files, 'kubelet')
  const [program] = argv
  if (!program) return undefined
  if (view.live && program.startsWith('/') && !isExecutable(files, program)) {
    return {
      kind,
      subject: 'program',
      message: "kubelet's program is missing",
      evidence: [`its unit starts ${program}, which is missing or not executable`],
      advice:
        'Install the same version of kubelet again, or correct ExecStart. `systemctl cat kubelet` shows the files.',
      hidesRest: true,
    }
  }
  const { flags, kubeconfig } = readKubelet(view)
  // An installer that gives kubelet all its settings as flags gives it a CA too.
  const lacksConfig = !flags.config && !flags['client-ca-file'] && files.stat(KUBEADMS_CONFIG)
  if (!files.stat(kubeconfig) || (flags.kubeconfig && !lacksConfig)) return undefined
  const effect = `kubelet starts without ${flags.kubeconfig ? '--config, on its defaults' : '--kubeconfig, outside the cluster'}`
  const isEmpty = (path: string) => variablesIn(files.readText(path) ?? '').length === 0
  const lost = environmentFiles.find((path) => ![KUBEADM_FLAGS, ...EXTRA_FILES].includes(path) && isEmpty(path))
  if (lost) {
    return {
      kind,
      subject: lost,
      message: "The file with kubelet's flags is lost",
      evidence: [`${lost} ${files.stat(lost) ? 'sets nothing' : 'is missing'}`, effect],
      advice: 'Restore it, or run the installer again, and restart kubelet.',
      wants: lost,
      hidesRest: true,
      cure: () => peersFlags(view, lost),
    }
  }
  const dropIns = unitPaths(files, 'kubelet').slice(1)
  const rival = dropIns.findLast(
    (path) => !path.endsWith('/10-kubeadm.conf') && /^\s*ExecStart\s*=/m.test(files.readText(path)!),
  )
  const own = dropIns.find((path) => path.endsWith('/10-kubeadm.conf'))
  const isKubeadms = argv.length === 1 && !rival
  return {
    kind,
    subject: 'drop-in',
    message: isKubeadms
      ? "kubelet's unit has lost kubeadm's drop-in"
      : "kubelet's unit does not give it kubeadm's flags",
    evidence: [
      rival ? `${rival} sets ExecStart` : own ? `${own} does not pass it` : 'there is no 10-kubeadm.conf',
      effect,
    ],
    advice: 'Give ExecStart the variables of 10-kubeadm.conf again. `systemctl cat kubelet` shows the files.',
    hidesRest: true,
    cure: () =>
      isKubeadms ? { why: "restore kubeadm's drop-in", files: { [DROP_IN]: dropIn(view, program) } } : undefined,
  }
}

function dropIn({ files }: KubeletView, program: string): string {
  const extra = EXTRA_FILES.find((path) => files.stat(path)) ?? EXTRA_FILES[files.stat('/etc/sysconfig') ? 1 : 0]
  return `[Service]
Environment="KUBELET_KUBECONFIG_ARGS=--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf"
Environment="KUBELET_CONFIG_ARGS=--config=${KUBEADMS_CONFIG}"
EnvironmentFile=-${KUBEADM_FLAGS}
EnvironmentFile=-${extra}
ExecStart=
ExecStart=${program} $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $${KUBEADM_ARGS} $KUBELET_EXTRA_ARGS
`
}

export function lostKubeadmFlags(view: KubeletView): Fault | undefined {
  const { files } = view
  const text = files.readText(KUBEADM_FLAGS)
  const isWhole = new Map(variablesIn(text ?? '')).has(KUBEADM_ARGS) && !/^\w+="[^"]*$/.test(text!)
  if (isWhole || !serviceCommand(files, 'kubelet').environmentFiles.includes(KUBEADM_FLAGS)) return undefined
  const given = readKubelet(view).flags
  const lost = flagList(view.running ?? []).filter(([name, value]) => given[name] !== value)
  const doesWithout = view.running !== undefined && lost.length === 0
  return {
    kind: 'kubeadm-flags',
    subject: 'file',
    severity: doesWithout ? 'warning' : undefined,
    message: 'The flags that kubeadm gave kubelet are lost',
    evidence: [
      `${KUBEADM_FLAGS} ${text === undefined ? 'is missing' : text.trim() ? `has no whole ${KUBEADM_ARGS}` : 'is empty'}`,
      ...(lost.length > 0 ? [`kubelet still runs with ${lost.map(([name]) => `--${name}`).join(', ')}`] : []),
      ...(doesWithout ? ['kubelet runs without them, and `kubeadm upgrade` needs the file'] : []),
    ],
    advice: "Restore it from a peer's, with this node's name and address.",
    wants: lost.length > 0 ? undefined : KUBEADM_FLAGS,
    cure: () =>
      lost.length > 0
        ? flagsFile('take the flags of the running kubelet', lost)
        : (peersFlags(view, KUBEADM_FLAGS) ?? leastFlags(view)),
  }
}

function peersFlags(view: KubeletView, path: string): Cure | undefined {
  const copy = chooseCopy(view, path, (each) => PEERS_OWN.reduce(withoutFlag, asOwn(view, each)))
  const warning = `${path} is made from a peer's. Add any flags that only this node had, such as ${PEERS_OWN.join(', ')}.`
  return copy && { why: `take ${copy.from}`, files: { [path]: copy.text }, warnings: [warning] }
}

/** What kubelet cannot do without: its runtime, and its name. */
function leastFlags(view: KubeletView): Cure | undefined {
  const [socket, name] = [criSocket(view), nodeName(view)]
  if (socket === DOCKERSHIM) return undefined
  const given = parseFlags(kubeletCommand(view.files))
  const hasEndpoint = given['container-runtime-endpoint'] ?? readKubelet(view).config.containerRuntimeEndpoint
  const flags: [string, string][] = []
  if (!hasEndpoint) flags.push(['container-runtime-endpoint', `unix://${socket}`])
  if (!given['hostname-override'] && name !== readHostname(view.files).toLowerCase())
    flags.push(['hostname-override', name])
  const warning = `No peer has given its ${KUBEADM_FLAGS}. Add any flags that this node had, such as --node-ip.`
  return { ...flagsFile('write the flags that kubelet cannot do without', flags), warnings: [warning] }
}

function flagsFile(why: string, flags: [string, string][]): Cure {
  const words = flags.map(([name, value]) => `--${name}=${/\s/.test(value) ? shellQuote(value) : value}`)
  return { why, files: { [KUBEADM_FLAGS]: `${KUBEADM_ARGS}="${words.join(' ')}"\n` } }
}
