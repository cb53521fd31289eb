import type { en } from "./en";

export const zhCn: typeof en = {
  consent:
    "Causeline 会解释你的 Python 程序错在哪里。现在安装吗？它会下载约 60 MB 到自己的文件夹，不会改动你的 Python。",
  consentOffline:
    "Causeline 会解释你的 Python 程序错在哪里。现在安装吗？它只装在自己的文件夹里，不会改动你的 Python。",
  install: "安装",
  notNow: "以后再说",
  installing: "正在安装 Causeline",
  updating: "正在更新 Causeline",
  downloading: (name) => `正在获取 ${name}…`,
  unpacking: "快好了…",
  failures: {
    noPython: () => "Causeline 在这台电脑上找不到 Python。请先安装 Python 3.13，然后重试。",
    tooOld: (version) =>
      `Causeline 需要 Python 3.11 或更新的版本，但只找到了 ${version}。请再安装一个 Python 3.13，然后重试。`,
    noVenv: (version) =>
      `Python 缺少一个组件，Causeline 无法安装。请先安装系统软件包 python${version}-venv，然后重试。`,
    noNetwork: () =>
      "Causeline 下载不了所需的文件。请检查网络连接，然后重试。如果机房不能上网，请向老师要离线安装包（wheel）文件夹。",
    noWheels: (version) =>
      `Causeline 所需的库不支持这台电脑上的 Python ${version}。请再安装一个 64 位的 Python 3.13，然后重试。`,
    wheelsFolderMissing: (folder) => `Causeline 找不到文件夹 ${folder}。请改正或清空设置 causeline.wheels。`,
    wheelsFolderIncomplete: (folder) =>
      `文件夹 ${folder} 里缺少 Causeline 需要的库。请把日志给老师看，或者清空设置 causeline.wheels，改为联网下载。`,
    diskFull: () => "磁盘空间不够，Causeline 无法安装。请腾出约 300 MB，然后重试。",
    installFailed: () => "Causeline 没有安装成功。请重试；如果还是不行，请把日志给老师看。",
    serverMissing: (program) =>
      `Causeline 找不到 ${program}。请在设置 causeline.server 里填写完整路径，或者把它清空。`,
    crashed: () => "Causeline 停止工作了，这不是你的程序的问题。请重试；如果反复出现，请重新安装。",
  },
  buttons: {
    getPython: "下载 Python",
    tryAgain: "重试",
    reinstall: "重新安装",
    openSettings: "打开设置",
    showLog: "查看日志",
  },

  states: {
    starting: "Causeline：正在启动",
    installing: "Causeline：正在安装",
    absent: "Causeline 还没安装",
    failed: "Causeline 没有运行",
    running: "Causeline：正在检查",
  },
  start: "启动 Causeline",
  clickToStart: "点击启动 Causeline。",
  clickToExplain: "点击查看解释。",
  noError: "没有发现错误",
  noSyntaxError: "没有语法错误",
  label: (label) => ({ LogicError: "逻辑错误", OtherError: "错误" })[label] ?? label,
  likely: (label) => `${label}（很可能）`,
  possible: (label) => `${label}（有可能）`,
  tests: (passed, total) => `通过 ${passed}/${total} 个测试`,
  notRun: {
    exam: "考试模式：只检查语法",
    restricted: "未运行：这里不允许",
    untrusted: "未运行：受限模式",
    off: "未运行：已关闭",
    notebook: "还没有运行",
    uses: (library) => `未运行：用到了 ${library}`,
    missing: (library) => `未运行：没有安装 ${library}`,
    window: "未运行：会打开窗口",
    stopped: "没有运行完",
    unwritten: (name) => `${name} 还没有写`,
    other: "未运行",
  },
  untrusted:
    "这个文件夹处于受限模式，Causeline 只阅读你的代码，不会运行它。信任这个文件夹后，可以发现更多错误。",
  switchedOff: "设置 causeline.run 关闭了程序运行，所以有些错误发现不了。",
  usesLibrary: (library) =>
    `这个程序用到了 ${library}，所以只有你要求时 Causeline 才会运行它。运行一下可以发现更多错误。`,
  notebookWaits: "只有你要求时，Causeline 才会运行笔记本。",
  offers: { trust: "信任此文件夹…", settings: "打开设置", run: "运行一次" },
  checked: "Causeline：检查完毕",

  openPythonFile: "打开一个 Python 文件，Causeline 就会检查它。",
  notReady: "Causeline 还没准备好。窗口底部的状态栏会显示进度。",
  couldNotCheck: "Causeline 无法检查这个文件。命令“Causeline: 查看日志”可以看到原因。",
  noCause: "Causeline 在这个文件里没有发现错误，所以没有可以跳转的起因。",
  noMoreHints: "这个文件没有更多提示了。",

  causeMark: (where) => `← ${where}的错误由此引起`,
  guessMark: (where) => `← ${where}的错误可能由此引起`,
  onLine: (line) => `第 ${line} 行`,
  inCell: (cell) => `第 ${cell} 个单元格`,
  line: (line, cell) => (cell ? `第 ${cell} 个单元格，第 ${line} 行` : `第 ${line} 行`),
  roles: { cause: "起因", guess: "可能的起因", step: "接着", effect: "在这里出错", both: "看这里" },
  meaning: "这类错误是什么意思",
  pythonSays: "Python 的原始报错",
  instructorHint: "老师的提示",
  nextHint: "显示下一条提示",
  runChecks: "运行检查",
  checking: "正在检查…",
  noErrorDetail: "这不代表程序一定正确，请用几个输入试一试。",
  ai: {
    title: "AI 的参考意见",
    ask: "询问 AI",
    asking: "正在等待 AI…",
    cancel: "取消",
    key: (host: string) => `请输入用于 ${host} 的密钥。它不会被发送到别处。留空则删除已保存的密钥。`,
    addressFirst: "请先在设置 causeline.llmUrl 中填写 AI 的地址。密钥只对一个地址有效。",
  },
  ownInput: "试试你自己的输入",
  ownInputHelp: "程序里每个 input() 对应一行。",
  runOwnInput: "用这个输入运行",
  printed: "你的程序输出了",
  printedNothing: "你的程序没有任何输出。",
  outputCut: "后面的输出已省略。",
  finished: "程序运行结束，没有报错。",
  mendSyntaxFirst: "Python 还读不懂这个程序，所以没有运行。请先改正上面的错误。",
};
