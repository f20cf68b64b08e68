// What can be told of CRI-O and Docker. Their files are never edited.
import { join } from 'node:path'
import { isDict, parseJson } from '#lib/data.ts'
import { jsonFault } from '../../formats/json-fault.ts'
import { placeOf } from '../../formats/splice.ts'
import { findSetting, parseToml } from '../../formats/toml.ts'
import { CNI_DIR } from '../cni.ts'
import { hasJoined } from '../kubelet.ts'
import { cniFault } from './cni-files.ts'
import { textsOf } from './containerd-config.ts'
import type { Fault } from './examine.ts'
import type { RuntimeView } from './runtime-view.ts'

const [CRIO_CONFIG, CRIO_DROP_INS] = ['/etc/crio/crio.conf', '/etc/crio/crio.conf.d']
const DOCKER_CONFIG = '/etc/docker/daemon.json'

export function crioFault({ files }: RuntimeView): Fault | undefined {
  const paths = [CRIO_CONFIG, ...files.list(CRIO_DROP_INS).map((name) => join(CRIO_DROP_INS, name))]
  const configs = paths
    .filter((path) => files.stat(path)?.type === 'file')
    .map((path) => ({ path, text: files.readText(path)!, ...parseToml(files.readText(path)!) }))
  const broken = configs.find(({ errors }) => errors.length > 0)
  if (broken) {
    const { at, reason } = broken.errors[0]!
    return unparsed('CRI-O', broken.path, `, ${placeOf(broken.text, at)}: ${reason}`)
  }
  if (!hasJoined({ files })) return undefined
  const setting = (key: string) => {
    const config = configs.findLast((each) => findSetting(each, ['crio', 'network', key]))
    const values = config ? textsOf(findSetting(config, ['crio', 'network', key])!.value) : []
    return {
      values: values.map((folder) => folder.replace(/(?<=.)\/$/, '')),
      source: config?.path ?? "CRI-O's default",
    }
  }
  const [conf, bin] = [setting('network_dir'), setting('plugin_dirs')]
  // Its default for the plugins depends on the build, so they are looked for only where a file names the folders.
  return cniFault(files, {
    conf: { folder: conf.values[0] ?? CNI_DIR, source: conf.source },
    bin: { folders: bin.values, source: bin.source },
    always: [],
  })
}

export function dockerFault({ files }: RuntimeView): Fault | undefined {
  const text = files.readText(DOCKER_CONFIG)?.replace(/^\uFEFF/, '')
  return text?.trim() && !isDict(parseJson(text)) ? unparsed('Docker', DOCKER_CONFIG, jsonFault(text)) : undefined
}

function unparsed(runtime: string, path: string, fault: string): Fault {
  return {
    kind: 'runtime-config',
    subject: path,
    message: `${runtime}'s configuration does not parse`,
    evidence: [path + fault],
    advice: `Correct it by hand, and restart ${runtime}. nodemend does not edit ${runtime}'s files.`,
  }
}
