// containerd's settings as the installed version reads them from its file and that file's imports.
import { basename, dirname, resolve } from 'node:path'
import type { Files, HasFiles, Host } from '../../api/host.ts'
import { parseFlags } from '../../formats/flags.ts'
import { placeOf } from '../../formats/splice.ts'
import { setToml } from '../../formats/toml-edit.ts'
import { findSetting, isBelow, keyText, parseToml, type Toml, type TomlValue } from '../../formats/toml.ts'
import { expandGlob } from '../../os/glob.ts'
import { serviceCommand } from '../units.ts'
import { ASK_SECONDS } from './examine.ts'

export interface ConfigFile extends Toml {
  path: string
  /** Absent if the file is missing. */
  text?: string
}

export interface Containerd {
  /** The main file first. */
  configs: ConfigFile[]
  /** What `containerd config default` prints. It is empty where the program cannot be asked. */
  defaults: Toml
  /** The highest version of the file that the program knows: 2 for containerd 1. */
  newest: number
}

const USUAL_PATH = '/etc/containerd/config.toml'
const USUAL_SOCKET = '/run/containerd/containerd.sock'
/** By the version of the file. Since version 3 the sandbox's image is in a table of its own. */
const CRI_TABLES = ['', 'cri', 'io.containerd.grpc.v1.cri', 'io.containerd.cri.v1.runtime']
const IMAGES_TABLE = 'io.containerd.cri.v1.images'

export function containerdCommand(files: Files): { program: string; path: string; isNamed: boolean; address?: string } {
  const { argv } = serviceCommand(files, 'containerd')
  const flags = parseFlags(argv.map((word) => ({ '-c': '--config', '-a': '--address' })[word] ?? word))
  const program = basename(argv[0] ?? '') === 'containerd' ? argv[0]! : 'containerd'
  return { program, path: flags.config ?? USUAL_PATH, isNamed: 'config' in flags, address: flags.address }
}

export async function askDefaults(host: Host): Promise<Toml> {
  const argv = [containerdCommand(host.files).program, 'config', 'default']
  return parseToml(host.live ? (await host.query(argv, { timeout: ASK_SECONDS })).stdout : '')
}

export function readContainerd({ files }: HasFiles, defaults: Toml): Containerd {
  const configs: ConfigFile[] = []
  const paths = new Set([containerdCommand(files).path])
  for (const path of paths) {
    const text = files.stat(path)?.type === 'file' ? files.readText(path) : undefined
    const config = { path, text, ...parseToml(text ?? '') }
    configs.push(config)
    for (const name of textsOf(findSetting(config, ['imports'])?.value))
      for (const imported of expandGlob(files, resolve(dirname(path), name))) paths.add(imported)
  }
  return {
    configs,
    defaults,
    newest: versionOf(defaults) ?? Math.max(2, ...configs.map((each) => versionOf(each) ?? 0)),
  }
}

export function versionOf(toml: Toml): number | undefined {
  const version = findSetting(toml, ['version'])?.value
  return typeof version === 'number' ? version : undefined
}

export function textsOf(value: TomlValue | undefined): string[] {
  return [value].flat().filter((item) => typeof item === 'string')
}

export function containerdSocket(files: Files, { configs }: Containerd): string {
  const tables = [['plugins', 'io.containerd.server.v1.grpc'], ['grpc']]
  const set = configs.flatMap((config) =>
    tables.flatMap((table) => textsOf(findSetting(config, [...table, 'address'])?.value)),
  )
  return containerdCommand(files).address ?? (set.at(-1) || USUAL_SOCKET)
}

/** Whether it has any setting for the CRI in the tables of that version. */
export function hasCriTable({ settings, tables }: Toml, version: number): boolean {
  const names = version < 3 ? [CRI_TABLES[version]!] : [CRI_TABLES[3]!, IMAGES_TABLE]
  return [...tables, ...settings].some(({ path }) => names.some((name) => isBelow(path, ['plugins', name])))
}

/** A setting of the CRI by its keys in version 2, such as `['cni', 'bin_dir']`. `place` is absent for a default. */
export function criSetting(containerd: Containerd, keys: string[]) {
  for (const config of filesInForce(containerd).toReversed()) {
    for (const version of versionsRead(containerd, config)) {
      // containerd takes a key in other cases too, and kubespray writes `systemdCgroup`.
      const wanted = keyText(criPath(version, keys)).toLowerCase()
      const found = config.settings.find(({ path }) => keyText(path).toLowerCase() === wanted)
      if (found) return { ...found, config, place: `${config.path}, ${placeOf(config.text!, found.key)}` }
    }
  }
  const value = findSetting(containerd.defaults, criPath(containerd.newest, keys))?.value
  return { value, path: undefined, config: undefined, place: undefined }
}

/** Whether a file that counts names anything below those keys. */
export function setsCriBelow(containerd: Containerd, keys: string[]): boolean {
  return filesInForce(containerd).some((config) =>
    versionsRead(containerd, config).some((version) =>
      [...config.tables, ...config.settings].some(({ path }) => isBelow(path.slice(0, -1), criPath(version, keys))),
    ),
  )
}

/** The new text of the one file in which the setting counts. */
export function setCri(containerd: Containerd, keys: string[], value: string | boolean | string[]) {
  const old = criSetting(containerd, keys)
  if (old.config) return { [old.config.path]: setToml(old.config.text!, old.path, value) }
  const main = containerd.configs[0]!
  const config = (containerd.newest < 3 && filesInForce(containerd)[0]) || main
  const version = versionIn(containerd, config)
  // Version 1 is on its way out, so a file that has nothing to lose by it gets version 2.
  if (version === 1 && canBeVersion2(containerd))
    return { [config.path]: setToml(setToml(config.text ?? '', ['version'], 2), criPath(2, keys), value) }
  return { [config.path]: setToml(config.text ?? '', criPath(version, keys), value) }
}

/** It names no version, and no plugin by a short name. */
export function canBeVersion2({ configs }: Containerd): boolean {
  return configs.every((config) => versionOf(config) === undefined && shortNamesIn(config).length === 0)
}

/** Plugins have had names with dots since version 2. */
export function shortNamesIn(config: Toml): string[] {
  const listed = ['disabled_plugins', 'required_plugins'].flatMap((key) => textsOf(findSetting(config, [key])?.value))
  const keys = [...config.tables, ...config.settings].flatMap(({ path }) => (path[0] === 'plugins' && path[1]) || [])
  return [...listed, ...keys].filter((name) => !name.includes('.'))
}

export function defaultRuntime(containerd: Containerd): string[] {
  const [name = 'runc'] = textsOf(criSetting(containerd, ['containerd', 'default_runtime_name']).value)
  return ['containerd', 'runtimes', name]
}

/** The keys of the default runtime's cgroup driver. */
export function driverKeys(containerd: Containerd): string[] {
  return [...defaultRuntime(containerd), 'options', 'SystemdCgroup']
}

export async function usesSystemdCgroups(host: Host): Promise<boolean> {
  const containerd = readContainerd(host, await askDefaults(host))
  return criSetting(containerd, driverKeys(containerd)).value === true
}

/** In containerd 1, a later file's table for a plugin takes the place of the whole earlier one. */
function filesInForce(containerd: Containerd): ConfigFile[] {
  const { configs, newest } = containerd
  return newest >= 3
    ? configs
    : configs.filter((config) => hasCriTable(config, versionIn(containerd, config))).slice(-1)
}

function versionIn({ configs, newest }: Containerd, config: ConfigFile): number {
  const named = newest >= 3 ? [configs[0]!, config] : configs
  return Math.min(named.map(versionOf).findLast(Boolean) ?? 1, newest)
}

/** containerd 2 migrates the tables of an older file, and prefers the newer where it has both. */
function versionsRead(containerd: Containerd, config: ConfigFile): number[] {
  const version = versionIn(containerd, config)
  return containerd.newest < 3 ? [version] : [3, 2, 1].filter((each) => each >= Math.min(version, 3))
}

function criPath(version: number, keys: string[]): string[] {
  if (version >= 3 && keys[0] === 'sandbox_image') return ['plugins', IMAGES_TABLE, 'pinned_images', 'sandbox']
  return ['plugins', CRI_TABLES[Math.min(version, 3)]!, ...keys]
}
