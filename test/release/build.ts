import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url))

/** Builds a release from this repository's history, with the packages that are installed now. */
export function buildRelease(name: string, dir: string): string {
  const given = process.env[`RELEASE_${name.replace(/\W/g, '_')}`]
  if (given) return given
  mkdirSync(dir, { recursive: true })
  execFileSync('git', ['archive', '--output', join(dir, 'source.tar'), name], { cwd: PACKAGE })
  execFileSync('tar', ['-xf', 'source.tar'], { cwd: dir })
  symlinkSync(join(PACKAGE, 'node_modules'), join(dir, 'node_modules'))
  execFileSync('npm', ['run', '--silent', 'build'], { cwd: dir })
  return dir
}
