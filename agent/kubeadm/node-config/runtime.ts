// The faults in the container runtime's configuration, for doctor and for fix-runtime.
import { within } from '#lib/stopping.ts'
import type { FileCopy } from '#protocol/config-faults.ts'
import type { Host } from '../../api/host.ts'
import { parseToml } from '../../formats/toml.ts'
import { CNI_DIR } from '../cni.ts'
import { criSocket, runtimeService } from '../kubelet.ts'
import { changedSince } from '../stale-credentials.ts'
import { unitPaths } from '../units.ts'
import { cniFault } from './cni-files.ts'
import { askDefaults, containerdSocket, criSetting, readContainerd, setCri, textsOf } from './containerd-config.ts'
import { criDisabled, missingProgram, otherCgroupDriver, refusedSetting } from './containerd-cri.ts'
import { settingsNotInForce, tooNew, unreadableFile } from './containerd-file.ts'
import { examine, isTouchedSince, onNodes, type Fault } from './examine.ts'
import { crioFault, dockerFault } from './other-runtimes.ts'
import { missingPauseImage } from './pause-image.ts'
import { sourceOf, type RuntimeView } from './runtime-view.ts'

const CRI_SECONDS = 3
const MISFITS = [missingPauseImage, onNodes(containerdCni), otherCgroupDriver]
const OF_CONTAINERD = [criDisabled, unreadableFile, tooNew, unfitDefaults, refusedSetting, missingProgram, ...MISFITS]

export async function examineRuntime(host: Host, copies: FileCopy[] = []) {
  const { files } = host
  const socket = criSocket(host)
  const service = runtimeService(socket, files)
  const isContainerd = service === 'containerd'
  const [defaults, images] = await Promise.all([
    isContainerd ? askDefaults(host) : parseToml(''),
    isContainerd && host.live ? within(CRI_SECONDS, host.containers().images?.()).catch(() => undefined) : undefined,
  ])
  const containerd = readContainerd(host, defaults)
  // Another socket is that of another containerd, with a file that is not known, or kubelet's own mistake.
  const isKnown = files.realpath(containerdSocket(files, containerd)) === files.realpath(socket)
  // It makes its socket as it starts.
  const started = (images && isKnown && files.stat(socket)?.modified) || undefined
  const paths = containerd.configs.map(({ path }) => path)
  const hasItsImports = containerd.configs.slice(1).every(({ text }) => text !== undefined)
  const isProven =
    started !== undefined && hasItsImports && !isTouchedSince(files, [...paths, ...unitPaths(files, service)], started)
  // What its settings mean depends on its version, which only the program tells.
  const ofVersion = host.live && defaults.settings.length === 0 ? [criDisabled, unreadableFile] : OF_CONTAINERD
  const ofContainerd = images && !isKnown ? [] : ofVersion
  const finders = isContainerd ? ofContainerd : [service === 'crio' ? crioFault : dockerFault]
  return {
    ...(await examine(host, copies, { service, defaults, images, isProven }, finders)),
    service,
    runsOnOldSettings: started !== undefined && changedSince(host, paths, started) !== undefined,
  }
}

async function unfitDefaults(view: RuntimeView): Promise<Fault | undefined> {
  const fault = settingsNotInForce(view)
  for (const find of fault ? MISFITS : []) {
    const misfit = await find(view)
    if (!misfit?.cure) continue
    // Without a copy of the lost file, each misfit is cured by itself.
    const cure = async () => (await fault!.cure!()) ?? misfit.cure!()
    return { ...fault!, severity: misfit.severity, evidence: [...fault!.evidence, misfit.evidence[0]!], cure }
  }
}

function containerdCni(view: RuntimeView): Fault | undefined {
  const containerd = readContainerd(view, view.defaults)
  const setting = (key: string) => criSetting(containerd, ['cni', key])
  const [conf, one, several] = [setting('conf_dir'), setting('bin_dir'), setting('bin_dirs')]
  // With a template, containerd writes the file itself once the node has a pod range.
  if (setting('conf_template').value) return undefined
  const bin = one.value && (one.place || !several.value) ? one : several
  const moveBin = (folder: string) =>
    bin === several && several.value
      ? setCri(containerd, ['cni', 'bin_dirs'], [folder, ...textsOf(several.value)])
      : setCri(containerd, ['cni', 'bin_dir'], folder)
  const fault = cniFault(view.files, {
    conf: {
      folder: textsOf(conf.value)[0]?.replace(/(?<=.)\/$/, '') || CNI_DIR,
      source: sourceOf(containerd, conf),
      move: (folder) => setCri(containerd, ['cni', 'conf_dir'], folder),
    },
    bin: { folders: textsOf(bin.value), source: sourceOf(containerd, bin), move: moveBin },
    always: setting('use_internal_loopback').value === true ? [] : ['loopback'],
  })
  return fault?.subject === 'plugins' ? { ...fault, isByDefault: !bin.place } : fault
}
