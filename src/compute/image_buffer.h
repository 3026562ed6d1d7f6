#pragma once

#include <memory>
#include <utility>

#include "compute/buffer.h"
#include "kerf/image.h"

namespace kerf {

/// The consumer of an image. All but `kHost` read the image in device memory.
enum class ReadbackTarget { kHost, kSameQueue, kExternalLibrary };

/// Storage for an image that is returned to the caller without a copy. It is reused only after the caller has released
/// all views of it. It is double-buffered, because a render loop retains the previous frame while the next is rendered.
class ImageBuffer {
 public:
  /// Returns storage for a new image of `element_count` elements, which no existing view refers to.
  template <class T>
  T* ensure_capacity(Device& device, std::size_t element_count) {
    if (!front_buffer_.external_reference.expired()) std::swap(front_buffer_, back_buffer_);
    if (!front_buffer_.external_reference.expired()) front_buffer_ = {};
    if (std::exchange(front_buffer_.is_read_externally, false)) device.wait_for_all_users();
    return front_buffer_.buffer.ensure_capacity<T>(device, element_count, true);
  }

  template <class T>
  T* data() const {
    return front_buffer_.buffer.data<T>();
  }

  /// Returns `image` with its `data` and `owner` set to the storage, starting at `element_offset`.
  template <class T>
  ImageView<T> create_shared_view(const std::shared_ptr<Device>& device, ReadbackTarget target, ImageView<T> image,
                                  std::size_t element_offset = 0) {
    front_buffer_.is_read_externally |= target == ReadbackTarget::kExternalLibrary;
    image.data =
        element_offset + (target != ReadbackTarget::kHost
                              ? data<T>()
                              : front_buffer_.buffer.fetch<T>(*device, element_offset + image.stride * image.height));
    image.owner = front_buffer_.external_reference.lock();
    // The owner also retains the device, which owns the host copy of the pixels.
    if (!image.owner)
      front_buffer_.external_reference = image.owner =
          std::make_shared<std::pair<std::shared_ptr<Device>, Buffer>>(device, front_buffer_.buffer);
    return image;
  }

 private:
  struct Slot {
    Buffer buffer;
    std::weak_ptr<const void> external_reference;
    bool is_read_externally = false;
  };

  Slot front_buffer_, back_buffer_;
};

}  // namespace kerf
