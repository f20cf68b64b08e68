// A service as systemd would start it, worked out from files alone so that a preview and a mounted disk have it too.
import { join } from 'node:path'
import type { Files } from '../api/host.ts'
import { variablesOf } from '../formats/assignments.ts'
import { ENV_FILE } from '../formats/shell-env.ts'

export const UNIT_FOLDERS = ['/etc', '/run', '/usr/local/lib', '/usr/lib', '/lib'].map((top) => `${top}/systemd/system`)

export interface ServiceCommand {
  argv: string[]
  variables: Map<string, string>
  /** The paths of `EnvironmentFile=`, whether they exist or not. */
  environmentFiles: string[]
  workingDirectory: string
}

/** The unit and its drop-ins, in the order in which they count. */
export function unitPaths(files: Files, service: string): string[] {
  const dropIns = new Set(UNIT_FOLDERS.flatMap((folder) => files.list(join(folder, `${service}.service.d`))))
  const names = [...dropIns].filter((name) => name.endsWith('.conf')).sort()
  return [`${service}.service`, ...names.map((name) => `${service}.service.d/${name}`)].flatMap((name) => {
    const path = UNIT_FOLDERS.map((folder) => join(folder, name)).find((each) => files.lstat(each))
    // A link to /dev/null masks the files below it.
    return path && files.stat(path)?.type === 'file' ? path : []
  })
}

export function unitText(files: Files, service: string): string {
  return unitPaths(files, service)
    .map((path) => files.readText(path))
    .join('\n')
}

/** Whether it starts at boot, or runs now. */
export function isInUse(files: Files, service: string): boolean {
  const [units, name] = [UNIT_FOLDERS[0]!, `${service}.service`]
  const wanted = files
    .list(units)
    .some((top) => /\.(?:wants|requires)$/.test(top) && files.lstat(join(units, top, name)))
  return wanted || files.lstat(`/run/systemd/units/invocation:${name}`) !== undefined
}

export function serviceCommand(files: Files, service: string, text = unitText(files, service)): ServiceCommand {
  const specifiers: Record<string, () => string> = {
    p: () => service,
    N: () => service,
    H: () => readHostname(files),
  }
  const unit = text.replace(/%(.)/g, (found, letter: string) => specifiers[letter]?.() ?? found)
  const environmentFiles = setting(unit, 'EnvironmentFile').map((path) => path.replace(/^-/, ''))
  const variables = new Map([
    ...setting(unit, 'Environment').flatMap(words).flatMap(assignment),
    ...environmentFiles.flatMap((path) => variablesIn(files.readText(path) ?? '')),
  ])
  const argv = words(setting(unit, 'ExecStart').at(-1) ?? '').flatMap((word) => {
    if (/^\$\w+$/.test(word)) return words(variables.get(word.slice(1)) ?? '')
    return word.replace(/\$\{(\w+)\}/g, (_, name: string) => variables.get(name) ?? '')
  })
  const workingDirectory = setting(unit, 'WorkingDirectory').at(-1)?.replace(/^-/, '') ?? '/'
  return { argv, variables, environmentFiles, workingDirectory }
}

export function readHostname(files: Files): string {
  return (files.readText('/proc/sys/kernel/hostname') ?? files.readText('/etc/hostname') ?? '').trim()
}

export function variablesIn(text: string): [string, string][] {
  return variablesOf(text, ENV_FILE).map(({ name, value }) => [name, value])
}

export function words(text: string): string[] {
  return (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}

/** An empty value drops those before it. */
function setting(unit: string, name: string): string[] {
  const values = lines(unit).flatMap((line) => new RegExp(`^${name}\\s*=\\s*(.*)`).exec(line)?.[1] ?? [])
  return values.slice(values.lastIndexOf('') + 1)
}

function assignment(text: string): [string, string][] {
  const match = /^(\w+)\s*=\s*(.*)/.exec(text)
  return match ? [[match[1]!, match[2]!]] : []
}

function lines(text: string): string[] {
  const joined = text.replace(/^\s*[#;].*/gm, '').replace(/\\\r?\n/g, ' ')
  return joined.split('\n').map((line) => line.trim())
}
