- about: accounts
  difference: Errors in `msg` are worded differently and quote the tool's own, and a failed task registers no `name`, `rc` or `stderr`.
  reason: An error names the cause and the next step, and most are found before any tool runs.
  seen_in:
    - {
        module: [user, group, authorized_key, cron, pam_limits],
        status: failed,
        key: [result.msg, result.name, result.rc, result.std*],
      }

- about: user, group
  difference: A preview registers the account as it would be, and fails where the run would, as for a group that no earlier task adds.
  reason: A preview should say what the run will do.
  seen_in:
    - {
        case: accounts-users,
        task: [Check / Changed, Check / Moved, Check / A missing home],
        key: [result.comment, result.shell, result.home],
      }

- about: user
  difference: '`password_expire_account_disable` with the present value, and `password_lock: false` without a password, are no change.'
  reason: A second run changes nothing.

- about: user
  difference: '`remove` fails before the user is gone if the home is not its own, and refuses a mount point or a system folder even with `force`.'
  reason: userdel would leave the work half done, or delete what is not the user's.

- about: user, group
  difference: '`local` uses useradd and its kin, and not libuser, so it cannot add a name that a directory such as LDAP has.'
  reason: Few hosts have libuser.

- about: user
  difference: Generated keys are random, and the output masks the registered `password`.
  reason: Every value under such a name is masked.
  seen_in:
    - { case: accounts-users, module: user, key: [result.password, result.ssh_fingerprint, result.ssh_public_key] }

- about: authorized_key, user
  difference: A user's link on the way to a key file is refused if it leads to what another user owns.
  reason: Root would hand that file to the user.

- about: cron, pam_limits
  difference: A job of several lines is refused, and `backup` copies only a file that changes.
  reason: cron would read the further lines as other jobs.
