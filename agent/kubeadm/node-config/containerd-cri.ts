// The faults for which containerd serves no CRI, or starts no sandbox.
import { resolve } from 'node:path'
import { tolerating } from '#lib/errors.ts'
import { placeOf } from '../../formats/splice.ts'
import { removeTomlItems } from '../../formats/toml-edit.ts'
import { findSetting } from '../../formats/toml.ts'
import { asksRuntimeForDriver, kubeletDriver } from '../kubelet-driver.ts'
import { runningService } from '../running-service.ts'
import {
  criSetting,
  defaultRuntime,
  driverKeys,
  hasCriTable,
  readContainerd,
  setCri,
  setsCriBelow,
  textsOf,
} from './containerd-config.ts'
import { peersFile } from './containerd-file.ts'
import { isExecutable, type Fault } from './examine.ts'
import { sourceOf, type RuntimeView } from './runtime-view.ts'

const RUNC = 'io.containerd.runc.v2'
const SYSTEMD_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'

const isCri = (name: unknown) => /^(?:cri|io\.containerd\.(?:grpc\.v1\.cri|cri\.v1\.\w+))$/.test(String(name))

export function criDisabled(view: RuntimeView): Fault | undefined {
  const { configs } = readContainerd(view, view.defaults)
  const listOf = (config: (typeof configs)[0]) => findSetting(config, ['disabled_plugins'])
  const config = configs.find((each) => textsOf(listOf(each)?.value).some(isCri))
  if (!config || view.isProven) return undefined
  const { path, text } = config
  // Docker's package puts its own file in place of the node's, which a peer still has.
  const isPackaged = configs.length === 1 && ![1, 2, 3].some((version) => hasCriTable(config, version))
  return {
    kind: 'cri-disabled',
    subject: path,
    message: "containerd's CRI is switched off",
    evidence: [`${path}, ${placeOf(text!, listOf(config)!.key)}: disabled_plugins lists it`],
    advice: 'Take it off that list, and restart containerd. Do not delete the file.',
    wants: isPackaged ? path : undefined,
    cure: () =>
      (isPackaged && tolerating('refused', () => peersFile(view, config, (each) => each !== listOf(config)))) || {
        why: 'switch the CRI on',
        files: { [path]: removeTomlItems(text!, ['disabled_plugins'], isCri) },
      },
  }
}

/** What containerd 1 parses, and then refuses to serve the CRI or to start a sandbox with. */
export function refusedSetting(view: RuntimeView): Fault | undefined {
  const containerd = readContainerd(view, view.defaults)
  const runtime = defaultRuntime(containerd)
  const fault = { kind: 'cri-settings', message: "containerd's CRI cannot work with one of its settings" }
  const type = criSetting(containerd, [...runtime, 'runtime_type'])
  const isOld = containerd.newest < 3
  const legacy = criSetting(containerd, ['systemd_cgroup'])
  if (isOld && legacy.value === true && type.value !== 'io.containerd.runtime.v1.linux') {
    return {
      ...fault,
      subject: 'systemd_cgroup',
      evidence: [`${legacy.place}: systemd_cgroup is only for a runtime that is no longer used`],
      advice: 'Set it to false, set SystemdCgroup in the options of runc instead, and restart containerd.',
      cure: () => ({ why: 'switch systemd_cgroup off', files: setCri(containerd, ['systemd_cgroup'], false) }),
    }
  }
  const isRunc = runtime[2] === 'runc'
  // In containerd 1, a file's runtimes take the place of the default one, and inherit nothing from it.
  const mustDefine = !isRunc || (isOld && setsCriBelow(containerd, ['containerd', 'runtimes']))
  const hasLegacyDefault = criSetting(containerd, ['containerd', 'default_runtime', 'runtime_type']).value
  if (mustDefine && !hasLegacyDefault && !(isOld ? type.place : setsCriBelow(containerd, runtime))) {
    return {
      ...fault,
      subject: 'runtime_type',
      evidence: [`its default runtime is ${runtime[2]}, and the file that sets the CRI gives that no runtime_type`],
      advice: `Define the runtime ${runtime[2]}, or name another as default_runtime_name. Then restart containerd.`,
      cure: () =>
        isRunc
          ? { why: 'give runc its type', files: setCri(containerd, [...runtime, 'runtime_type'], RUNC) }
          : undefined,
    }
  }
  const hostsFolder = criSetting(containerd, ['registry', 'config_path'])
  const hasMirrors = containerd.configs.some(({ settings }) =>
    settings.some(({ path }) => path.includes('mirrors') && path.at(-1) === 'endpoint'),
  )
  if (view.isProven || !hostsFolder.place || !hostsFolder.value || !hasMirrors) return undefined
  return {
    ...fault,
    subject: 'mirrors',
    evidence: [`${hostsFolder.place}: config_path is set, and so are mirrors`],
    advice: 'Move the mirrors into hosts.toml files under config_path, or empty config_path. Then restart containerd.',
  }
}

export async function missingProgram(view: RuntimeView): Promise<Fault | undefined> {
  const containerd = readContainerd(view, view.defaults)
  const runtime = defaultRuntime(containerd)
  // Only the running program's defaults tell that there is a runc to look for.
  if (criSetting(containerd, [...runtime, 'runtime_type']).value !== RUNC || !view.live) return undefined
  const setting = criSetting(containerd, [...runtime, 'options', 'BinaryName'])
  const program = textsOf(setting.value)[0] || 'runc'
  const isIn = (folders = '') =>
    folders.split(':').some((folder) => isExecutable(view.files, resolve('/', folder, program)))
  if (isIn(SYSTEMD_PATH)) return undefined
  const running = await runningService(view, 'containerd')
  if (!running || isIn(running.variables.find(({ name }) => name === 'PATH')?.value)) return undefined
  return {
    kind: 'runtime-program',
    subject: program,
    message: 'The program that containerd starts containers with is missing',
    evidence: [`${program} is missing or not executable`, ...(setting.value ? [`${setting.place} names it`] : [])],
    advice: `Install it again${setting.value ? ', or correct BinaryName and restart containerd' : ''}.`,
  }
}

/** node-prereqs reports this one. */
export async function otherCgroupDriver(view: RuntimeView): Promise<Fault | undefined> {
  const containerd = readContainerd(view, view.defaults)
  const [wanted, runtime] = [kubeletDriver(view), defaultRuntime(containerd)]
  const keys = driverKeys(containerd)
  const [setting, type] = [criSetting(containerd, keys), criSetting(containerd, [...runtime, 'runtime_type'])]
  const isSystemd = wanted === 'systemd'
  const isOtherShim = type.value && !textsOf(type.value)[0]?.startsWith('io.containerd.runc.')
  // With neither a file nor a program that answers, there may be no containerd at all.
  const isKnown = [view.defaults, ...containerd.configs].some(({ settings }) => settings.length > 0)
  if (!wanted || !isKnown || isOtherShim || (setting.value ?? false) === isSystemd) return undefined
  if (containerd.newest >= 3 && (!view.live || (await asksRuntimeForDriver(view)))) return undefined
  // containerd 1 forgets the default type of a runtime for which a file has a table.
  const needsType = containerd.newest < 3 && !type.place
  return {
    kind: 'cgroup-driver',
    subject: 'SystemdCgroup',
    message: 'kubelet and the runtime have different cgroup drivers',
    evidence: [`kubelet has ${wanted}, and SystemdCgroup is not ${isSystemd} (${sourceOf(containerd, setting)})`],
    advice: `Set SystemdCgroup to ${isSystemd}, and restart containerd.`,
    cure: () => ({
      why: `use kubelet's cgroup driver, ${wanted}`,
      files: needsType ? setCri(containerd, [...runtime, 'runtime_type'], RUNC) : setCri(containerd, keys, isSystemd),
    }),
  }
}
