/**
 * The last page of a single sign-on, which posts the token to the dashboard. Keystone fills in `$host` with one of its
 * `trusted_dashboard` URLs, and `$token`.
 */
export const SSO_CALLBACK = {
  'sso_callback_template.html': `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <title>Signing in</title>
  </head>
  <body onload="document.forms[0].submit()">
    <form method="post" action="$host">
      <input type="hidden" name="token" value="$token">
      <button>Continue to the dashboard</button>
    </form>
  </body>
</html>
`,
};
