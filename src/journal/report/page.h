#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cordon/journal/verify.h"
#include "entry.h"
#include "facts.h"

// A report's content, which each format escapes and lays out.
namespace cordon::journal {

struct Row {
  // Of the second cell, which is a badge unless this is plain.
  Tone tone = Tone::kPlain;
  std::vector<std::string> cells;
};

struct Table {
  std::vector<std::string> columns;
  std::vector<Row> rows;
};

struct Chapter {
  std::string title;
  std::string lead;
  Facts facts;
  Table table;
};

struct Moment {
  Seq seq = 0;
  std::string time;
  Entry entry;
  Facts facts;
};

struct Page {
  std::string run;
  std::string outcome;
  Tone tone = Tone::kPlain;
  std::string ending;
  Facts cause;
  std::string integrity;
  Tone integrity_tone = Tone::kPlain;
  std::string integrity_detail;
  Facts figures;
  std::vector<Chapter> chapters;
  std::string timeline_lead;
  std::vector<Moment> timeline;
  std::string colophon;
};

Result<Page> ComposePage(const Path& journal, const Verification& verification);

// For a batch or an MCP session, adds its tasks.
Status AddTree(const Path& journal, Page& page);

std::string RenderHtml(const Page& page);
std::string RenderMarkdown(const Page& page);

}  // namespace cordon::journal
