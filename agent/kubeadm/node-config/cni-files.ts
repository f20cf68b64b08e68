// Whether the runtime finds a CNI configuration that it can load, and the plugins which that names.
import { join } from 'node:path'
import { isDict, parseJson, unique, type Dict } from '#lib/data.ts'
import type { Files } from '../../api/host.ts'
import { jsonFault } from '../../formats/json-fault.ts'
import { CNI_DIR } from '../cni.ts'
import { isExecutable, type Cure, type Fault } from './examine.ts'

/** Where a runtime looks. `source` says which file sets that, and `move` sets another folder. */
export interface CniFolders {
  conf: { folder: string; source: string; move?: (folder: string) => Cure['files'] }
  bin: { folders: string[]; source: string; move?: (folder: string) => Cure['files'] }
  /** The plugins that the runtime calls of its own accord. */
  always: string[]
}

const USUAL_BIN_FOLDERS = ['/opt/cni/bin', '/usr/lib/cni', '/usr/libexec/cni']
/** The others may be built into the plugin that names them. */
const IPAM_PROGRAMS = ['host-local', 'static', 'dhcp', 'calico-ipam', 'whereabouts']
const RESTART_THE_CNI = "Delete the CNI's pod on this node, since most write their files as they start."

export function cniFault(files: Files, { conf, bin, always }: CniFolders): Fault | undefined {
  const [first, ...others] = configsIn(files, conf.folder)
  if (!first) return noConfig(files, conf)
  const { plugins, fault } = load(first, files.readText(first)!)
  if (fault) {
    // cni-conflict reports one that shadows a good file.
    if (conf.folder === CNI_DIR && others.some((path) => !load(path, files.readText(path)!).fault)) return undefined
    const advice = `Correct it, or restore it. ${RESTART_THE_CNI}`
    return {
      kind: 'cni-config',
      subject: first,
      message: "The CNI's configuration cannot be loaded",
      evidence: [fault],
      advice,
    }
  }
  const needed = unique([...plugins.flatMap(programsOf), ...always])
  const lackedBy = (folders: string[]) =>
    needed.filter((name) => !folders.some((folder) => isExecutable(files, join(folder, name))))
  const lacking = lackedBy(bin.folders)
  if (lacking.length === 0 || bin.folders.length === 0) return undefined
  const evidence = [
    `${first} needs ${lacking.join(', ')}`,
    `the runtime looks in ${bin.folders.join(', ')} (${bin.source})`,
  ]
  const right = USUAL_BIN_FOLDERS.find((folder) => lackedBy([folder]).length === 0)
  if (!right) {
    const leftover =
      others.length > 0 ? ` If the file is left over from another CNI, move it away, so that ${others[0]} is used.` : ''
    const advice = `Install the CNI's reference plugins again, or correct the name. ${RESTART_THE_CNI}${leftover}`
    return {
      kind: 'cni-plugin',
      subject: first,
      message: 'A CNI plugin is missing or not executable',
      evidence,
      advice,
    }
  }
  return {
    kind: 'cni-folders',
    subject: 'plugins',
    message: 'The runtime looks for the CNI plugins in the wrong folder',
    evidence: [...evidence, `they are in ${right}`],
    advice: `Give the runtime ${right} as its folder of CNI plugins, and restart it.`,
    cure: () => bin.move && { why: `look for CNI plugins in ${right}`, files: bin.move(right) },
  }
}

function noConfig(files: Files, { folder, source, move }: CniFolders['conf']): Fault {
  const evidence = [`the runtime looks in ${folder} (${source}), which has no .conflist, .conf or .json file`]
  const [usual] = configsIn(files, CNI_DIR)
  if (!usual) {
    const advice = `Install a CNI if the cluster has none. Otherwise: ${RESTART_THE_CNI}`
    return {
      kind: 'cni-config',
      subject: 'none',
      severity: 'note',
      message: 'The node has no CNI configuration',
      evidence,
      advice,
    }
  }
  return {
    kind: 'cni-folders',
    subject: 'configuration',
    message: "The runtime looks for the CNI's configuration in the wrong folder",
    evidence: [...evidence, `there is ${usual}`],
    advice: `Give the runtime ${CNI_DIR} as its folder of CNI configuration, and restart it.`,
    cure: () => move && { why: `look for the CNI's configuration in ${CNI_DIR}`, files: move(CNI_DIR) },
  }
}

function configsIn(files: Files, folder: string): string[] {
  const paths = files.list(folder).map((name) => join(folder, name))
  return paths.filter((path) => /\.(?:conf|conflist|json)$/.test(path) && files.stat(path)?.type === 'file')
}

function load(path: string, text: string): { plugins: Dict[]; fault?: string } {
  const config = parseJson(text)
  if (!isDict(config)) return { plugins: [], fault: `${path}${jsonFault(text)}` }
  const isList = path.endsWith('.conflist')
  const plugins = (isList ? [config.plugins ?? []].flat() : [config]).filter(isDict)
  if (plugins.length > 0 && plugins.every(({ type }) => type && typeof type === 'string')) return { plugins }
  const misnamed = !isList && config.plugins ? ', as a list of plugins needs the ending .conflist' : ''
  return { plugins, fault: `${path} does not give the type of each plugin${misnamed}` }
}

function programsOf({ type, ipam, delegate }: Dict): string[] {
  const allocator = isDict(ipam) ? IPAM_PROGRAMS.filter((name) => name === ipam.type) : []
  const delegated = isDict(delegate) && typeof delegate.type === 'string' ? delegate.type : 'bridge'
  return [type as string, ...allocator, ...(type === 'flannel' ? [delegated, 'host-local'] : [])]
}
