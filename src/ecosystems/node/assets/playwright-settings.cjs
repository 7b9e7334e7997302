// Adapts a project's Playwright settings to the sandbox: the machine's Chromium, and no other browser.
const literal = (path) => new RegExp(`${path.replace(/[^\w/]/g, "\\$&")}$`);

module.exports = function adapt(settings, { unloadable, isChromiumOnly }) {
  const executablePath = process.env.REPOPILOT_BROWSER;
  const projects = (settings.projects ?? [{}]).map((project) => {
    const use = { ...settings.use, ...project.use };
    const isChromium = (use.browserName ?? use.defaultBrowserType ?? "chromium") === "chromium";
    const ignored = isChromiumOnly && !isChromium ? [/./] : unloadable.map(literal);
    const launchOptions = { ...use.launchOptions, executablePath };
    return {
      ...project,
      testIgnore: [project.testIgnore ?? settings.testIgnore ?? [], ignored].flat(),
      use: isChromium && executablePath ? { ...project.use, launchOptions } : project.use,
    };
  });
  return { ...settings, projects };
};
