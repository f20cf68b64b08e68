/** The parameters of a sysctl.conf file. The last line for a name wins. */
export function parseSysctl(text: string): Map<string, string> {
  const settings = text.split('\n').map(settingOf)
  return new Map(settings.filter((setting) => setting !== undefined))
}

/** Leaves one line for the parameter, or none without a value. Other lines stay as they are. */
export function withSysctl(text: string, name: string, value: string | undefined): string {
  if (parseSysctl(text).get(name) === value) return text
  const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n')
  const first = lines.findIndex((line) => settingOf(line)?.[0] === name)
  const kept = lines.filter((line) => settingOf(line)?.[0] !== name)
  if (value !== undefined) kept.splice(first < 0 ? kept.length : first, 0, `${name}=${value}`)
  return kept.map((line) => `${line}\n`).join('')
}

/** Where the kernel shows a parameter. In a dotted name a slash stands for a dot, as in `conf.eth0/100.rp_filter`. */
export function sysctlPath(name: string): string {
  const dotted = /^[^/]*\./.test(name)
  return `/proc/sys/${dotted ? name.replace(/[./]/g, (mark) => (mark === '.' ? '/' : '.')) : name}`
}

function settingOf(line: string): [string, string] | undefined {
  const at = line.indexOf('=')
  return at < 0 || /^\s*[#;]/.test(line) ? undefined : [line.slice(0, at).trim(), line.slice(at + 1).trim()]
}
