import type { Host, PlannerArgs } from '#agent/api/plan.ts'
import { hasProgram } from '../../system/programs.ts'
import type * as specs from './spec.ts'

export type Args = PlannerArgs<typeof specs.dnf>

/** From Fedora 41, dnf is a link to dnf5. */
export function findDnf({ use_backend }: Args, { files }: Host): { program: string; isDnf5: boolean } {
  const preferred = use_backend === 'dnf5' ? ['dnf5'] : use_backend.endsWith('4') ? ['dnf-3'] : []
  const program = [...preferred, 'dnf', 'dnf5'].find((name) => hasProgram(files, name)) ?? 'yum'
  return { program, isDnf5: hasProgram(files, 'dnf5') && files.realpath(`/usr/bin/${program}`).endsWith('/dnf5') }
}

/** The options follow the verb, since dnf5 takes some of them only there. */
export function commandLine(args: Args, host: Host, [verb = '', ...operands]: string[]): string[] {
  const { program, isDnf5 } = findDnf(args, host)
  const installs = ['install', 'upgrade', 'downgrade'].includes(verb)
  const best = args.nobest === undefined ? args.best : !args.nobest
  const destination = args.download_only && args.download_dir && host.files.absolute(args.download_dir)
  const each = (option: string, values: (string | undefined)[]) =>
    values.flatMap((value) => (value ? `${option}=${value}` : []))
  const options = [
    ...each('--config', [args.conf_file]),
    ...each('--installroot', [args.installroot === '/' ? undefined : args.installroot]),
    ...each('--releasever', [args.releasever]),
    ...each('--disablerepo', args.disablerepo),
    ...each('--enablerepo', args.enablerepo),
    ...each('--disableplugin', args.disable_plugin),
    ...each('--enableplugin', args.enable_plugin),
    ...each('--exclude', args.exclude),
    ...each(isDnf5 ? '--setopt=disable_excludes' : '--disableexcludes', [
      isDnf5 && args.disable_excludes === 'all' ? '*' : args.disable_excludes,
    ]),
    args.cacheonly && '--cacheonly',
    args.disable_gpg_check && '--nogpgcheck',
    !args.sslverify && '--setopt=sslverify=0',
    verb === 'remove' && `--setopt=clean_requirements_on_remove=${Number(args.autoremove)}`,
  ]
  const forInstalling = [
    // dnf by itself would install a file whoever signed it.
    !args.disable_gpg_check && '--setopt=localpkg_gpgcheck=1',
    best !== undefined && `--setopt=best=${Number(best)}`,
    !args.install_weak_deps && '--setopt=install_weak_deps=0',
    ...(args.skip_broken ? (isDnf5 ? ['--setopt=skip_broken=1', '--skip-unavailable'] : ['--skip-broken']) : []),
    // Without this, yum succeeds when only some of the names exist.
    program === 'yum' && !args.skip_broken && '--setopt=skip_missing_names_on_install=False',
    args.allowerasing && '--allowerasing',
    args.security && verb === 'upgrade' && '--security',
    args.bugfix && verb === 'upgrade' && '--bugfix',
    args.download_only && '--downloadonly',
    destination && `${isDnf5 ? '--setopt=destdir' : '--downloaddir'}=${destination}`,
  ]
  return [
    program,
    verb,
    ...[...options, ...(installs ? forInstalling : [])].flatMap((option) => option || []),
    ...operands,
  ]
}

export function rpmFor({ installroot }: Args): string[] {
  return installroot === '/' ? ['rpm'] : ['rpm', `--root=${installroot}`]
}
