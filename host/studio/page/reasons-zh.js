// The texts of `reasons.js` in Chinese, by their English.

export default {
  "A download failed. Check your connection, then try again.": "下载失败。请检查网络后重试。",
  "A file could not be read or written. Check that the folder is there and that you may change it.":
    "无法读写文件。请确认文件夹存在，并且你有权修改它。",
  "A file is missing. It may have been moved or deleted.": "缺少文件，它可能已被移动或删除。",
  "A file is not saved as UTF-8 text, so it cannot be changed here.": "文件不是 UTF-8 编码的文本，无法在这里修改。",
  "A file of that name cannot be used there. Give it another name.": "这里不能使用这个文件名，请换一个名字。",
  "A picture, video or sound is missing or cannot be played.": "有图片、视频或声音缺失或无法播放。",
  "A program that this needs has failed. Try again.": "所需的程序运行失败，请重试。",
  "A program that this needs is missing. Run “motionbox doctor” to see which.":
    "缺少所需的程序。运行“motionbox doctor”可查看是哪一个。",
  "A record of this project is damaged. Ask your agent to look at it.": "这个项目的记录已损坏，请让智能体检查。",
  "The cluster could not finish the export. Try again, or ask whoever runs it.":
    "集群未能完成导出。请重试，或联系集群管理员。",
  "A machine of the cluster has another browser, FFmpeg or fonts. Ask whoever runs it.":
    "集群中有一台机器的浏览器、FFmpeg 或字体不一致。请联系集群管理员。",
  "Too many exports are waiting. Try again when some have ended.": "排队的导出太多，请等其中一些结束后再试。",
  "Another program changed files during a save. Restore a version in History to go on; nothing is lost.":
    "保存时有其他程序改动了文件。请在“历史”中恢复一个版本后继续，内容不会丢失。",
  "Chromium, which draws the video, is missing or did not start. Run “motionbox doctor” to see why.":
    "用于绘制视频的 Chromium 未安装或无法启动。运行“motionbox doctor”可查看原因。",
  "FFmpeg could not write the video. Try again, or choose another format.":
    "FFmpeg 无法写出视频。请重试，或换一种格式。",
  "FFmpeg is missing, or cannot handle this format. Run “motionbox doctor” to see why.":
    "FFmpeg 未安装，或不支持这种格式。运行“motionbox doctor”可查看原因。",
  "It is no longer there. Ask your agent for a new link if the page stays like this.":
    "内容已不存在。如果页面一直如此，请向智能体要一个新链接。",
  "It is too large.": "内容太大。",
  "It was cancelled.": "操作已取消。",
  "It was interrupted. See in History whether it was saved.": "操作被中断了。请在“历史”中查看是否已保存。",
  "It was mistaken for an earlier request. Try again.": "它与之前的请求冲突，请重试。",
  "It was mistaken for another comment. Send it again.": "它与另一条评论冲突，请重新发送。",
  "It was mistaken for another file. Add it again.": "它与另一个文件冲突，请重新添加。",
  "No project is open.": "还没有打开项目。",
  "Some files of that version are missing or damaged.": "这个版本的部分文件缺失或已损坏。",
  "The narration is still being spoken. Try again in a moment.": "旁白仍在生成，请稍后重试。",
  "Something else is working on this project. Try again in a moment.": "有其他程序正在处理这个项目，请稍后重试。",
  "Something went wrong inside motionbox. Try again.": "motionbox 内部出错，请重试。",
  "Something went wrong. Try again.": "出错了，请重试。",
  "That cannot be done from this page.": "此页面不能执行这项操作。",
  "That comment is no longer there.": "这条评论已不存在。",
  "That export is no longer there.": "这次导出已不存在。",
  "That folder already holds a film.": "该文件夹中已有影片。",
  "That group of projects is no longer there.": "这组项目已不存在。",
  "That template is no longer there.": "这个模板已不存在。",
  "That value cannot be used here.": "这里不能使用这个值。",
  "That version is no longer there.": "这个版本已不存在。",
  "The disk is full. Free some space, then try again.": "磁盘已满。请清理出一些空间后重试。",
  "The export stopped responding. Export again.": "导出没有响应，请重新导出。",
  "The export was stopped before it finished. Export again.": "导出在完成前被中止，请重新导出。",
  "The file is damaged, or of a kind that a film cannot use.": "文件已损坏，或影片不支持这种类型。",
  "The film failed while it was being drawn. Ask your agent to fix it.": "绘制影片时出错，请让智能体修复。",
  "The film has errors. Ask your agent to fix them.": "影片有错误，请让智能体修复。",
  "The film has just changed. Look at it, then try again.": "影片刚刚有改动，请查看后重试。",
  "The film has not been exported yet.": "影片还没有导出过。",
  "The film stopped responding, perhaps in a script that never ends. Ask your agent to fix it.":
    "影片没有响应，可能有脚本一直不结束。请让智能体修复。",
  "The online templates cannot be reached. Check your connection, or choose a built-in one.":
    "无法获取在线模板。请检查网络，或选择内置模板。",
  "The template did not arrive intact, so it was not used.": "模板下载不完整，因此没有使用。",
  "The video did not match the film, so it was not kept. Try again, or ask your agent to look at it.":
    "生成的视频与影片不一致，因此没有保留。请重试，或让智能体检查。",
  "at most {count} characters": "最多 {count} 个字符",
  "at most {size}": "最大 {size}",
  "{reason} ({detail})": "{reason}（{detail}）",
};
