// `node --import=tsx scripts/record-repair.ts`: repairs a real cluster in the lab, prints each command with its output,
// and draws the repair itself as docs/repair.svg. It needs what test/lab/README.md lists, and `npm run build`.
import { execFileSync, spawnSync } from 'node:child_process'
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { packagePath } from '#controller/model/paths.ts'
import { LAB_COMMAND } from '../test/lab/machine.ts'

const PROXY = 'http://10.213.0.1:1023'
const COLOURS = { 1: '#fff', 2: '#8b949e', 31: '#ff7b72', 32: '#56d364', 33: '#e3b341', 35: '#d2a8ff', 36: '#79c0ff' }
const [COLUMN, ROW, MARGIN] = [7.9, 18, 16]

const dir = mkdtempSync(join(tmpdir(), 'nodemend-record-'))
const env = { ...process.env, XDG_STATE_HOME: dir, FORCE_COLOR: '1' }
execFileSync(LAB_COMMAND, ['up', 'single'], {
  env: { ...env, INIT_ENV: `http_proxy=${PROXY} https_proxy=${PROXY} no_proxy=10.213.0.11` },
})
copyFileSync('/var/tmp/kubelab/run/inventory.ini', join(dir, 'hosts.ini'))

record('exec all -i hosts.ini --become -m ping')
const shown = [record('doctor -i hosts.ini')]
record('run purge-proxy-env -i hosts.ini --check --diff')
shown.push(record('run purge-proxy-env -i hosts.ini --yes'), record('doctor -i hosts.ini'))
record('rollback last --yes')
writeFileSync(packagePath('docs/repair.svg'), draw(shown.join('\n').trimEnd().split('\n')))
execFileSync(LAB_COMMAND, ['down'])
rmSync(dir, { recursive: true })

function record(line: string): string {
  const command = ['hub', process.execPath, packagePath('dist/nodemend.cjs'), ...line.split(' ')]
  const { stdout, stderr } = spawnSync(LAB_COMMAND, command, { cwd: dir, env, encoding: 'utf8' })
  const text = `\x1b[1m$ nodemend ${line}\x1b[0m\n${stdout.replaceAll(dir, '/home/you')}`
  console.log(stripVTControlCharacters(text + stderr))
  return text
}

function draw(lines: string[]): string {
  const width =
    Math.round(Math.max(...lines.map((line) => stripVTControlCharacters(line).length)) * COLUMN) + 2 * MARGIN
  const rows = lines.map((line, at) => {
    const escaped = line.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    const coloured = escaped.replace(
      /\x1b\[(\d+)m(.*?)\x1b\[0m/g,
      (_, code, text) => `<tspan fill="${COLOURS[code]}">${text}</tspan>`,
    )
    return `<text x="${MARGIN}" y="${MARGIN + (at + 0.75) * ROW}" xml:space="preserve">${coloured}</text>`
  })
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${lines.length * ROW + 2 * MARGIN}" font-family="monospace" font-size="13" fill="#c9d1d9">`,
    '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
    ...rows,
    '</svg>\n',
  ].join('\n')
}
