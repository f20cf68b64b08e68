// The faults for which containerd cannot use its file as a whole.
import { unique } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { listSome } from '#lib/words.ts'
import { placeOf } from '../../formats/splice.ts'
import { setToml } from '../../formats/toml-edit.ts'
import { findSetting, parseToml, type TomlSetting } from '../../formats/toml.ts'
import { canBeVersion2, containerdCommand, hasCriTable, readContainerd, versionOf } from './containerd-config.ts'
import type { ConfigFile } from './containerd-config.ts'
import { chooseCopy, NAME_A_PEER } from './copies.ts'
import { ASK_SECONDS, type Cure, type Fault } from './examine.ts'
import type { RuntimeView } from './runtime-view.ts'

const kind = 'runtime-config'
const KEEP_THE_FILE = 'Do not delete the file: the defaults have another cgroup driver and pause image.'

export async function unreadableFile(view: RuntimeView): Promise<Fault | undefined> {
  if (view.isProven) return undefined
  const { configs } = readContainerd(view, view.defaults)
  const isAsOnDisk = configs.every(({ path, text }) => text === view.realFiles.readText(path))
  const rejection = isAsOnDisk ? await askContainerd(view) : undefined
  if (rejection === '') return undefined
  const { isNamed } = containerdCommand(view.files)
  const missing = configs.find(({ text }, index) => text === undefined && (index > 0 || isNamed))
  const config = missing ?? configs.find(({ errors }) => errors.length > 0)
  // A version that is too new has a finder of its own.
  if (!config && (!rejection || /config version/.test(rejection))) return undefined
  const broken = config ?? configs.find(({ path }) => rejection!.includes(path)) ?? configs[0]!
  const { path, text, errors } = broken
  const places = errors.slice(0, 3).map(({ at, reason }) => `${path}, ${placeOf(text!, at)}: ${reason}`)
  const rejectedLine = Number(
    /\((\d+), \d+\)|row (\d+)/
      .exec(rejection ?? '')
      ?.slice(1)
      .find(Boolean),
  )
  return {
    kind,
    subject: path,
    message: missing ? "A file of containerd's configuration is missing" : "containerd's configuration does not parse",
    evidence: [
      ...(missing
        ? [`${path} is missing, and ${missing === configs[0] ? 'its unit names' : 'it imports'} that`]
        : places),
      ...(rejection && !missing ? [`containerd says: ${rejection}`] : []),
    ],
    advice: `${missing ? 'Restore it' : 'Correct that line'}, and restart containerd. ${KEEP_THE_FILE}`,
    wants: path,
    hidesRest: true,
    cure: () => peersFile(view, broken, ({ key }) => text!.slice(0, key).split('\n').length !== rejectedLine),
  }
}

/** Why the program rejects its files. Empty if it takes them, and undefined if it cannot be asked. */
async function askContainerd(view: RuntimeView): Promise<string | undefined> {
  if (view.defaults.settings.length === 0) return undefined
  const { program, path, isNamed } = containerdCommand(view.files)
  const argv = [program, ...(isNamed ? ['--config', path] : []), 'config', 'dump']
  const { rc, stderr } = await view.query(argv, { timeout: ASK_SECONDS })
  return rc === 0 ? '' : /^containerd: (.{1,300})/m.exec(stderr)?.[1]
}

/** containerd 1.6 takes any version, and passes over the tables that it does not know. */
export function tooNew(view: RuntimeView): Fault | undefined {
  const { configs, newest } = readContainerd(view, view.defaults)
  const config = configs.find((each) => (versionOf(each) ?? 0) > newest)
  if (!config) return undefined
  const { path, text } = config
  const hasNewTables = newest < 3 ? hasCriTable(config, 3) : text!.includes('io.containerd.server.v1.')
  const isKnown = ({ path: keys }: TomlSetting) =>
    view.defaults.settings.some((each) => each.path.at(-1) === keys.at(-1))
  return {
    kind,
    subject: `${path} version`,
    severity: view.isProven && !hasNewTables ? 'warning' : undefined,
    message: "containerd's configuration is of a newer version than containerd knows",
    evidence: [`${path} has version ${versionOf(config)}, and this containerd knows versions up to ${newest}`],
    advice: `Write its settings as version ${newest}, starting from \`containerd config default\`, or upgrade containerd.`,
    wants: hasNewTables ? path : undefined,
    hidesRest: true,
    cure: () =>
      hasNewTables
        ? peersFile(view, config, isKnown)
        : { why: `set version ${newest}`, files: { [path]: setToml(text!, ['version'], newest) } },
  }
}

/** A file whose settings for the CRI are gone or do not count. That is a fault only if the defaults do not work. */
export function settingsNotInForce(view: RuntimeView): Fault | undefined {
  const containerd = readContainerd(view, view.defaults)
  const main = containerd.configs[0]!
  const { path, text } = main
  if (containerd.newest < 3 && canBeVersion2(containerd) && hasCriTable(main, 2)) {
    return {
      kind,
      subject: `${path} version`,
      message: 'containerd passes over its settings for the CRI',
      evidence: [`${path} has the tables of version 2, but no line \`version = 2\``],
      advice: 'Add that line at the top, and restart containerd.',
      cure: () => ({ why: 'set version 2', files: { [path]: setToml(text!, ['version'], 2) } }),
    }
  }
  if (containerd.configs.some(({ settings }) => settings.length > 0)) return undefined
  return {
    kind,
    subject: path,
    message: "containerd's configuration is gone, and its defaults do not fit this node",
    evidence: [`${path} ${text === undefined ? 'is missing' : 'sets nothing'}`],
    advice: 'Restore the file, and restart containerd.',
    wants: path,
    cure: () => peersFile(view, main),
  }
}

/** It is a safe cure only if the peer's file has every setting of this one that `counts` and is no default. */
export function peersFile(view: RuntimeView, own: ConfigFile, counts = (_: TomlSetting) => true): Cure | undefined {
  const copy = chooseCopy(view, own.path)
  if (!copy) return undefined
  const theirs = parseToml(copy.text)
  if ((versionOf(theirs) ?? 1) > (versionOf(view.defaults) ?? Infinity))
    refuse(`${copy.from} is for a newer containerd`, NAME_A_PEER)
  // By their last key, since each version has other tables.
  const said = ({ path, value }: TomlSetting) => JSON.stringify([path.at(-1), value])
  const isDefault = (setting: TomlSetting) =>
    !findSetting(theirs, setting.path) && view.defaults.settings.some((each) => said(each) === said(setting))
  const known = new Set(theirs.settings.map(said))
  const lost = own.settings.filter(
    (each) => each.path[0] !== 'version' && counts(each) && !known.has(said(each)) && !isDefault(each),
  )
  if (lost.length > 0 && !copy.isChosen) {
    const names = listSome(unique(lost.map(({ path }) => path.at(-1)!)))
    refuse(`With ${copy.from}, this host would lose its own ${names}`, NAME_A_PEER)
  }
  return { why: `take ${copy.from}`, files: { [own.path]: copy.text } }
}
