#include "protocol.h"

namespace cordon::sandbox {

Status Tell(int channel, Word word, int number, std::string_view text,
            std::span<const int> descriptors) {
  std::string body = {static_cast<char>(word), static_cast<char>(number)};
  return SendMessage(channel, body.append(text), descriptors);
}

Result<Note> Hear(int channel) {
  std::optional<Message> message = CORDON_TRY(ReceiveMessage(channel));
  if (!message || message->body.size() < 2) {
    return Failure(Error{"the sandbox's first process ended without a word", EPIPE});
  }
  const std::string& body = message->body;
  return Note{static_cast<Word>(body[0]), static_cast<unsigned char>(body[1]), body.substr(2),
              std::move(message->descriptors)};
}

}  // namespace cordon::sandbox
