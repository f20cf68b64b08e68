// The faults in kubelet's configuration, for doctor and for fix-kubelet.
import { isDeepStrictEqual } from 'node:util'
import { once } from '#lib/data.ts'
import type { FileCopy } from '#protocol/config-faults.ts'
import type { Files, Host } from '../../api/host.ts'
import { parseFlags } from '../../formats/flags.ts'
import { lastRunOfUnit } from '../failed-unit.ts'
import { kubeletCommand } from '../kubelet-command.ts'
import { certifiedName, readKubelet } from '../kubelet.ts'
import { runningService } from '../running-service.ts'
import { changedSince } from '../stale-credentials.ts'
import { readHostname } from '../units.ts'
import { examine, isTouchedSince, onNodes, type Fault, type Finder } from './examine.ts'
import { brokenConfig } from './kubelet-file.ts'
import { flagFiles, placeOfFlag, setFlag } from './kubelet-flags.ts'
import { invalidSetting, rejectedFlag } from './kubelet-objections.ts'
import { missingFile, unusableResolvConf, wrongSocket, wrongStaticPodPath } from './kubelet-paths.ts'
import { badStateFile } from './kubelet-state.ts'
import { brokenUnit, lostKubeadmFlags } from './kubelet-unit.ts'
import { openVerdicts } from './kubelet-verdict.ts'
import type { KubeletView } from './kubelet-view.ts'

/** A kubelet that rejects its settings ends well within the first, and one that rejects its state within the second. */
const [STARTED_MS, SETTLED_MS] = [1500, 20_000]
/** The start of a service is known only roughly. */
const SLACK_MS = 2000

const FINDERS: Finder<KubeletView>[] = [
  brokenUnit,
  onNodes(lostKubeadmFlags),
  rejectedFlag,
  brokenConfig,
  // The gates in a file show only once it loads, and a type only once its gates are known.
  rejectedFlag,
  brokenConfig,
  invalidSetting,
  missingFile,
  ...[wrongSocket, wrongStaticPodPath, onNodes(unusableResolvConf)].map(givenItsConfig),
  badStateFile,
  renamedHost,
]

/** `needsResolvers` is false where CoreDNS does not forward to the resolvers of the node. */
export async function examineKubelet(host: Host, copies: FileCopy[] = [], needsResolvers = true) {
  const { files } = host
  const process = host.live ? await runningService(host, 'kubelet') : undefined
  const age = process ? Date.now() - process.started : 0
  const running =
    age > STARTED_MS ? files.readText(`/proc/${process!.pid}/cmdline`)?.split('\0').slice(0, -1) : undefined
  const argv = kubeletCommand(files)
  const sources = [...readKubelet(host).configFiles, ...flagFiles(files)]
  const hasItsFlags = running !== undefined && isDeepStrictEqual(parseFlags(running), parseFlags(argv))
  // A kubelet that runs on these very files has answered already, and asking costs more than all the rest.
  const isProven = hasItsFlags && age > SETTLED_MS && !isTouchedSince(files, [...sources, argv[0]!], process!.started)
  const ask = openVerdicts(host)
  const isAsOnDisk = (seen: Files) => sources.every((path) => seen.readText(path) === files.readText(path))
  const verdict = async (seen: Files) => (isProven && isAsOnDisk(seen) ? { stage: 'none' as const } : ask(seen))
  const lastRun = once(async () => (host.live && age < SETTLED_MS ? lastRunOfUnit(host, 'kubelet') : undefined))
  // It cannot have started without that file.
  const { config } = parseFlags(argv)
  const hasLostItsFile = config !== undefined && !files.stat(config)
  return {
    ...(await examine(host, copies, { running, verdict, lastRun, needsResolvers }, FINDERS)),
    service: 'kubelet',
    runsOnOldSettings:
      running !== undefined &&
      (!hasItsFlags || hasLostItsFile || changedSince(host, sources, process!.started + SLACK_MS) !== undefined),
  }
}

/** With the file gone, a setting that is not there says nothing. */
function givenItsConfig(find: Finder<KubeletView>): Finder<KubeletView> {
  return async (view) => {
    const isUnusable = readKubelet(view).isConfigLost || (await brokenConfig(view)) !== undefined
    return isUnusable ? undefined : find(view)
  }
}

/** The API lets a kubelet act only for the Node that its certificate names. */
function renamedHost({ files }: KubeletView): Fault | undefined {
  const kubelet = readKubelet({ files })
  const { 'hostname-override': override, 'cloud-provider': cloud } = kubelet.flags
  const [certified, claimed] = [
    certifiedName(files, kubelet.kubeconfig),
    (override || readHostname(files)).trim().toLowerCase(),
  ]
  // A cloud provider that is built into kubelet names the Node itself.
  if (!certified || !claimed || certified === claimed || (cloud && cloud !== 'external')) return undefined
  return {
    kind: 'host-renamed',
    subject: certified,
    message: 'kubelet takes another name than its certificate has',
    evidence: [
      override
        ? `--hostname-override is ${claimed} (${placeOfFlag(files, '--hostname-override')})`
        : `the host is named ${claimed}`,
      `its certificate is for the Node ${certified}`,
    ],
    advice: `If this is ${certified}, give it that name again. If it is a copy of that machine, or is to be a new Node, reset it and join it.`,
    cure: () => ({ why: `stay the Node ${certified}`, files: setFlag(files, 'hostname-override', certified) }),
  }
}
